# A new narrow head on the frozen encoder of `fast`. Change `top_k` and `history` to compare them.
model: fast
start_from: fast
new_parts: [head, presence]
stills: [stills/ecssd, stills/pennfudan, stills/coco, stills/ccp, stills/davis2017-challenge]
videos: [labelled-videos]
steps: 400
batches: [[224, 4]]
frames: 5
head_learning_rate: 0.004
top_k: 4
history: 3
settings: {calibration: [1, 0], keep_confidence: 0, find_confidence: 0}  # Score the head alone.
