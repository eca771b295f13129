# The shipped `fast` weights. docs/training.md explains each field.
model: fast
start_from: fast-1.safetensors
teacher: accurate-1.safetensors
distillation_weight: 1.5
stills: [stills/ecssd, stills/pennfudan, stills/coco, stills/ccp, stills/davis2017-challenge,
         labelled-imagenet]
videos: [labelled-videos]
video_share: 0.12
steps: 4500
batches: [[256, 4], [224, 4], [352, 2]]
frames: 5
head_learning_rate: 0.0009
encoder_learning_rate: 0.00007
seed: 1
settings: {calibration: [1.4, -1.5], keep_confidence: 0.3, find_confidence: 0.95,
           store_confidence: 0.99, follow_rate: 0.1}
