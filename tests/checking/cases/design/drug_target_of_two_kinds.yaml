avoidlang: 1
extends: shuttle_box
responses:
  flight: {cost: 1}
drugs:
  d: {blocks: flight, ed50: 1 mg/kg, lasts: session}
