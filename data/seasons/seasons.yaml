# What each season does to whatever is green and gives no colour of its own for it. A definition's
# plain `color` is its summer one.
seasons:
  spring:
    snow_line: 2.7                # °C, as the mean of the whole year
    ground: {color: "#74a844", share: 0.45}
    leaves: {color: "#8fbc48", share: 0.6}
  summer:
    snow_line: -1.3
  autumn:
    snow_line: 0.7
    ground: {color: "#968a4c", share: 0.5}
    leaves: {color: "#a47430", share: 0.85}
  winter:
    snow_line: 10.5
    ground: {color: "#7c7c5c", share: 0.75}
    leaves: {color: "#54473f"}
    bare: true
