# The shipped `paper` weights. docs/training.md explains each field.
model: paper
stills: [stills/ecssd, stills/pennfudan, stills/coco, stills/ccp, stills/davis2017-challenge,
         labelled-imagenet]
videos: [labelled-videos]
video_share: 0.25
steps: 2700
batches: [[160, 4], [192, 3], [224, 2]]
frames: 4
head_learning_rate: 0.001
