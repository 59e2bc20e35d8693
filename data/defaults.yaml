# Stages that are added to the end of any world that does not write their layer itself.
defaults:
  map: {use: shade}
  slope: {use: slope}
