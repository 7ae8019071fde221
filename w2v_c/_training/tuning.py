"""Every constant of training that trades speed for noise, each with its reason.

A change here must pass the sweep and the gate on English text; see docs/performance.md.
"""

# The learning rate and the mean context at which the constants that speak of the defaults hold.
DEFAULT_ALPHA = 0.025
DEFAULT_CONTEXT = 6

# The tiled kernel's steps. Each limit is divided by the current learning rate.

# The most that alpha times the binary decisions of one input row may come to in a block. Each decision moves the
# row's scores by up to about alpha, so a sum far past 1 overshoots. At the defaults a whole window comes to 0.9.
STEP_LIMIT = 1.05
# What a path through the tree counts as there: the decisions of the default five negatives and their target.
TREE_DECISIONS = 6
# The most that alpha times the hidden rows may come to on one node. It keeps all four up to twice the default rate.
NODE_LIMIT = 0.2
# The most drawn negatives that one word of a pool stands for. A lower weight needs a larger pool: slower, with less
# gradient noise. These make pools of 10 and 7 at the defaults. CBOW's is lower, as each row has a single target.
# Above the default rate they fall as 1 / alpha, which holds the noise level: skip-gram's down to 1.
SKIP_GRAM_NOISE_WEIGHT = 3
CBOW_NOISE_WEIGHT = 5 / 7
# The wider the window, the more alike a block's four contexts are, and a negative that they share acts as one draw of
# four times the weight. So CBOW's weight falls as the root of the context, down to this, which has the C tool's noise.
LEAST_CBOW_NOISE_WEIGHT = 1 / 4
# With few negatives or a narrow window, skip-gram lowers that weight, down to 1, to keep a pool of this size. A pool
# of two or three would save little time, and push each of its words hard. A window wider than the default
# does not count for more here, as sentences cut it short and its blocks are split.
SKIP_GRAM_POOL = 10
# The most blocks of skip-gram that one negative serves, so that its row is fetched less often.
NOISE_REUSE = 4
# The most words trained between composing their vectors from n-grams and passing the change on. Where words have a
# share s of their n-grams in common, it is 1 / s at most, so that a row gets about one word's change at a time.
SUBWORD_SPAN = 32

# The start from the corpus.

# The ids that it looks at, from the beginning. A longer corpus gains too little to be worth holding more of a stream.
START_IDS = 1 << 24
# The share of those whose neighbours it sums, which keeps it under a tenth of a default run; and the least number.
START_SHARE = 1 / 8
START_SAMPLE = 200_000
# Neighbours to each side, at most, spread over the window: where the order means nothing, the nearest would mislead.
START_NEIGHBOURS = 8
# After one pass a vector is still mostly noise. Each further pass leaves fewer random directions to overfit on.
START_PASSES = 3
# The lengths of the starting rows at 100 dimensions or more: long enough for the first steps to move the other side.
START_OUTPUT_LENGTH = 1.15
START_NODE_LENGTH = 2.0  # times the difference of two means, which is mostly well under 1
START_INPUT_LENGTH = 0.7
# The start shrinks by 1 / e for each so much of twice the median word's summed learning rate. Weights grow out of a
# small start exponentially, so a run that has the time loses nothing by it, and is spared the start's noise.
START_DECAY = 7
# A start that has shrunk below this is not worth its time.
LEAST_START = 0.1

# Threads.

# The ids that a thread subsamples and trains between two merges of its private rows.
CHUNK_LENGTH = 8192
# The most chunks in a job. Longer jobs cost less to hand out, but leave threads idle at the end of an epoch.
LONGEST_JOB = 16
# A run uses at most one thread for each so many words that it trains. Threads work from weights that lack the
# others' latest chunks, and this leaves each of them 64 merges to catch up in. Two threads need only an eighth.
WORDS_FOR_A_THREAD = 1 << 19
# Chunks that all threads together may train between merges of the less frequent private rows; fewer for large steps.
MOST_STALE = 16
# Touches between two merges from which a private copy of a row costs less than sharing its cache lines.
HOT_TOUCHES = 4

# Replicas, which `deterministic=True` and clusters use.

# The same as WORDS_FOR_A_THREAD. It is larger, as a replica sees none of the others' changes during a round, and it
# grows as alpha passes the default.
WORDS_FOR_A_REPLICA = 1 << 21
# A round is at most this share of the words so far, over the number of replicas: they drift apart fastest early on.
ROUND_GROWTH = 0.125
# Parallel changes to a row are summed up to this many times their mean. At 1, every row that two replicas move alike
# learns too slowly. At 2, a row that each has corrected in full would swing back and forth without settling.
# Rows come nearer to that in a round at a high rate, so the part above 1 shrinks as alpha passes the default.
MERGE_OVERSHOOT = 1.8
# The words in the first rounds, of all replicas together. A cluster's are longer, as each costs more.
SHORTEST_THREAD_ROUND = 1 << 16
SHORTEST_CLUSTER_ROUND = 1 << 17

# Divergence, as the loss over that of a guess or of the model before training, whichever is higher.

# At the end of a run. A high rate may raise the loss for a while, and the falling rate then mends it.
RUINED_AT_END = 2
# At any time. No run comes back from this, so there is no use in waiting for its end.
RUINED_AT_ONCE = 1000

# GloVe.

# The fewest groups of rows, and of columns. Up to this many workers, the order of updates is the same.
GLOVE_GROUPS = 16
# Fewer entries take less time than handing them to a thread.
GLOVE_SMALLEST_TASK = 3000

# Fine-tuning.

# The mean length that pretrained vectors are scaled to, about that of trained ones. A step then turns them no
# further than it would have at the end of their own training, while vectors of length 1 are overwritten.
PRETRAINED_LENGTH = 3
