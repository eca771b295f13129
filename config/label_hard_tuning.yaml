# Harder real clips to choose settings on; docs/accuracy.md names their sources.
side: 640
labels: 15
videos:
  basket.mp4: {every: 5, boxes: [[0.18, 0.5, 0.31, 1.0], [0.52, 0.46, 0.63, 0.97]]}
  fish.mp4: {every: 5, boxes: [[0.75, 0.61, 0.97, 0.76]]}
  polevault.mp4: {every: 5, boxes: [[0.22, 0.59, 0.28, 0.8]]}
  robotarm.mp4: {every: 5, boxes: [[0.22, 0.18, 0.62, 0.62]]}
  schoolgirls.mp4: {every: 5, boxes: [[0.22, 0.22, 0.32, 0.81], [0.3, 0.36, 0.37, 0.85]]}
  car-turn.mp4: {every: 5, boxes: [[0.8, 0.44, 1.0, 0.64]]}
  truck.mp4: {every: 2, boxes: [[0.22, 0.31, 0.49, 0.61], [0.48, 0.35, 0.86, 0.65]]}
  tennis: {every: 5, boxes: [[0.36, 0.23, 0.55, 0.76]]}
  man-surfing.mp4: {every: 5, boxes: [[0.29, 0.36, 0.68, 0.93]]}
