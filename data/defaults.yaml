# Stages that are added to the end of any world that does not write their layer itself.
defaults:
  map: {use: shade}
  river_view: {use: shade, out: river_view, with: {strength: 0, marks_below: 0}}
  slope: {use: slope}
