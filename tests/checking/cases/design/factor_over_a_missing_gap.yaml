avoidlang: 1
extends: shuttle_box
design:
  factors:
    phases.training.gap: [1 h, 2 h]
