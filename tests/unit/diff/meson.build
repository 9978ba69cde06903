units += {
  'checkout': files('checkout.c', 'scratch.c'),
  'digest': files('digest.c'),
  'git': files('git.c', 'scratch.c'),
  'pathspec': files('pathspec.c', 'scratch.c'),
}
fuzzers += {'parcel': files('../../fuzz/parcel.c')}
units += {'bisection': files('bisection.c')}
