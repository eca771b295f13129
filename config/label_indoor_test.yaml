# Real indoor clips that only ever test; docs/accuracy.md names their sources.
side: 640
labels: 17
videos:
  03_blocks.mp4: {every: 5, boxes: [[0.42, 0.64, 0.49, 0.77], [0.6, 0.28, 0.68, 0.42]]}
  04_coffee.mp4: {every: 6, boxes: [[0.29, 0.41, 0.65, 0.89], [0.62, 0.57, 0.77, 0.85]]}
  apple.mp4: {every: 3, boxes: [[0.24, 0.17, 0.5, 0.64]]}
  bedroom.mp4: {every: 5, boxes: [[0.15, 0.24, 0.31, 0.76], [0.32, 0.0, 0.54, 0.69]]}
  bottles.mp4: {every: 8, boxes: [[0.44, 0.3, 0.54, 0.88]]}
