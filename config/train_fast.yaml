# The shipped `fast` weights. docs/training.md explains each field.
model: fast
start_from: accurate-1.safetensors
teacher: accurate-1.safetensors
distillation_weight: 3.0
stills: [stills/ecssd, stills/pennfudan, stills/coco, stills/ccp, stills/davis2017-challenge,
         labelled-imagenet]
videos: [labelled-videos]
video_share: 0.12
steps: 8000
batches: [[256, 4], [224, 4], [352, 2]]
frames: 5
head_learning_rate: 0.001
encoder_learning_rate: 0.0001
