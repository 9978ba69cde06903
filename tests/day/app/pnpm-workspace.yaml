# The registry of the test does not know when these packages were published.
minimumReleaseAge: 0
