# The shipped `fast` weights. docs/training.md explains each field.
model: fast
start_from: fast-2.safetensors
average_with: fast-0.2.0.safetensors
average_shares: [0.5, 0.3]
teacher: accurate
distillation_weight: 1.5
stills: [stills/ecssd, stills/pennfudan, stills/coco, stills/ccp, stills/davis2017-challenge,
         labelled-imagenet]
videos: [labelled-videos]
video_share: 0.2
steps: 3000
batches: [[256, 4], [224, 4], [352, 2]]
frames: 5
head_learning_rate: 0.0004
encoder_learning_rate: 0.00003
seed: 3
settings: {calibration: [1.4, -1.5], keep_confidence: 0.3, find_confidence: 0.9,
           store_confidence: 0.99, follow_rate: 0.1}
