# Real indoor clips to choose settings on; docs/accuracy.md names their sources.
side: 640
labels: 17
videos:
  06_pingpong.mp4: {every: 5, boxes: [[0.59, 0.19, 0.82, 0.71]]}
  20_doughkneading.mp4: {every: 5, boxes: [[0.41, 0.55, 0.66, 0.82], [0.88, 0.55, 1.0, 0.83]]}
  handshake.mp4: {every: 4, boxes: [[0.34, 0.25, 0.46, 0.85], [0.47, 0.23, 0.59, 0.81]]}
  kittens.mp4: {every: 5, boxes: [[0.31, 0.03, 0.9, 0.99]]}
  02_cups.mp4: {every: 5, boxes: [[0.45, 0.41, 0.58, 0.75], [0.65, 0.41, 0.79, 0.75], [0.28, 0.59, 0.34, 0.7]]}
