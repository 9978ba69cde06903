units += {'mux': files('mux.c')}
fuzzers += {'far': files('../../fuzz/far.c')}
