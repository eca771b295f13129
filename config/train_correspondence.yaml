# The keypoint matcher; docs/correspondence.md describes it.
model: correspondence
keypoints: [cub]
stills: [stills/ecssd, stills/coco, stills/davis2017-challenge]
warped_objects: 420
steps: 3000
learning_rate: 0.001
