# The paper's own recipe, for DAVIS 2017 or YouTube-VOS. docs/training.md explains each field.
model: paper
videos: [.]
augment: false
steps: 100000  # The paper gives no length.
batches: [[384, 8]]
frames: 10
loss: cross_entropy
optimiser: adam
head_learning_rate: 0.0001
precision: fp32
