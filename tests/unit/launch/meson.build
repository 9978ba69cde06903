fuzzers += {'guest': files('../../fuzz/guest.c')}
