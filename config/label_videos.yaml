# The model-labelled training videos; the model card names their sources.
side: 512
labels: 24
videos:
  01_dog.mp4: {every: 6, boxes: [[0.17, 0.3, 0.37, 0.78], [0.36, 0.52, 0.55, 0.76]]}
  02_hummingbird.mp4: {every: 4, boxes: [[0.32, 0.2, 0.55, 0.44]]}
  03_skateboarder.mp4: {every: 4, boxes: [[0.12, 0.18, 0.35, 0.64]]}
  05_default_juggle.mp4: {every: 4, boxes: [[0.47, 0.07, 0.66, 0.93], [0.48, 0.4, 0.54, 0.51]]}
  05_landing_dog_soccer.mp4: {every: 5, boxes: [[0.34, 0.0, 0.57, 0.56], [0.51, 0.41, 0.6, 0.56], [0.63, 0.29, 0.84, 0.52]]}
  07_snowboarder.mp4: {every: 5, boxes: [[0.2, 0.12, 0.34, 0.62]]}
  08_driving.mp4: {every: 5, boxes: [[0.24, 0.68, 0.32, 0.78], [0.4, 0.69, 0.47, 0.79], [0.55, 0.69, 0.61, 0.78]]}
  10_cloth_magic.mp4: {every: 5, boxes: [[0.39, 0.6, 0.66, 0.99], [0.42, 0.14, 0.61, 0.42]]}
  12_hideandseek.mp4: {every: 6, boxes: [[0.27, 0.54, 0.44, 0.99], [0.43, 0.21, 0.79, 0.99]]}
  14_social_dog_training.mp4: {every: 5, boxes: [[0.53, 0.31, 0.8, 0.7], [0.4, 0.0, 0.53, 0.59]]}
  19_cyclist.mp4: {every: 6, boxes: [[0.29, 0.43, 0.57, 0.99]]}
  21_biker.mp4: {every: 6, boxes: [[0.47, 0.23, 0.68, 0.58]]}
  22_dogskateboarder.mp4: {every: 4, boxes: [[0.54, 0.0, 0.93, 0.82], [0.69, 0.59, 1.0, 0.99]]}
  backpack.mp4: {every: 3, boxes: [[0.58, 0.24, 0.77, 0.71], [0.0, 0.0, 0.73, 0.78]]}
  bear.mp4: {every: 4, boxes: [[0.11, 0.44, 0.55, 0.92]]}
  bmx-bumps: {every: 3, boxes: [[0.6, 0.34, 0.87, 0.84]]}
  book.mkv: {every: 5, boxes: [[0.29, 0.36, 0.66, 0.99]]}
  cat.mp4: {every: 4, boxes: [[0.1, 0.27, 0.68, 0.89]]}
  pillow.mp4: {every: 6, boxes: [[0.0, 0.23, 0.87, 0.96]]}
  teddy.mp4: {every: 6, boxes: [[0.34, 0.31, 0.8, 0.83]]}
