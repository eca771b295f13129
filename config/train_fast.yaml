# The recipe of the shipped `fast` weights; docs/models.md gives the command and the data.

# Folders, relative to --data, of NAME.jpg with NAME.png (object ids).
# Every tenth photo of each folder, in name order, is left out for test scenes.
stills: [stills/ecssd, stills/pennfudan, stills/coco, stills/ccp, stills/davis2017-challenge]
# Folders of unlabelled photos.
backgrounds: [imagenet-sample-images]

steps: 20000
batches: [[256, 4], [224, 4], [352, 2]]  # [side in pixels, clips], used in turn
frames: 5                                # per clip, the first included
head_learning_rate: 0.002
encoder_learning_rate: 0.0002
distillation_weight: 3.0                 # 0 needs no teacher
top_k: 4                                 # K of the bijective match; null is infinity
history: 3                               # past masks embedded
seed: 0
