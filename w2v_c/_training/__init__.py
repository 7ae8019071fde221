"""From counts and weights to trained weights: vocabulary, sampling, the tree, threads and replicas."""
