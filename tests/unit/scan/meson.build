fuzzers += {'index': files('../../fuzz/index.c')}
fuzzers += {'refs': files('../../fuzz/refs.c'), 'index-edits': files('../../fuzz/index_edits.c')}
