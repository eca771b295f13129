# Adapts `fast` to your own videos. docs/training.md explains each field.
model: fast
start_from: fast
videos: [.]  # --data itself, in the DAVIS or YouTube-VOS layout.
steps: 500
batches: [[256, 4]]
frames: 5
head_learning_rate: 0.0002
