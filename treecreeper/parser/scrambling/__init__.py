"""Word-order variants of a treebank, and the detector of such orders (Bhat et al. 2017)."""
