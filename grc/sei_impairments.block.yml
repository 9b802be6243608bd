id: sei_impairments
label: Impairments
category: '[SEI]'
flags: [python]

parameters:
- id: emitter
  label: Emitter
  dtype: string
  default: T3
  options: [T1, T2, T3, T4, T5, T6, T7, T8, T9, T10, T11, T12, T13, T14, T15, T16, T17, T18, T19, T20, ideal]
  hide: ${ 'all' if profile else 'none' }
- {id: profile, label: Profile file, dtype: file_open, default: '', hide: "${ 'none' if profile else 'part' }"}
- {id: samples_per_symbol, label: Samples per symbol, dtype: real, default: '20'}
- {id: input_power, label: Input power, dtype: real, default: '1.0', hide: part}
- id: amplifier
  label: Amplifier form
  dtype: enum
  default: None
  options: [None, "'taylor'", "'envelope'"]
  option_labels: [The emitter's, Taylor, Envelope]
  hide: part
- {id: seed, label: Seed, dtype: int, default: '0', hide: part}
- {id: filter_gain, label: 'Filter gain', dtype: raw, default: None, hide: part, category: Overrides}
- {id: filter_ripple, label: 'Filter ripple', dtype: raw, default: None, hide: part, category: Overrides}
- {id: filter_ripple_period_symbol_rates, label: 'Ripple period (symbol rates)', dtype: raw, default: None, hide: part, category: Overrides}
- {id: filter_phase_ripple_rad, label: 'Phase ripple (rad)', dtype: raw, default: None, hide: part, category: Overrides}
- {id: filter_phase_period_symbol_rates, label: 'Phase period (symbol rates)', dtype: raw, default: None, hide: part, category: Overrides}
- {id: iq_gain_ratio, label: 'I/Q gain ratio', dtype: raw, default: None, hide: part, category: Overrides}
- {id: iq_phase_rad, label: 'I/Q phase error (rad)', dtype: raw, default: None, hide: part, category: Overrides}
- {id: dc_i, label: 'DC in I', dtype: raw, default: None, hide: part, category: Overrides}
- {id: dc_q, label: 'DC in Q', dtype: raw, default: None, hide: part, category: Overrides}
- {id: leakage_i, label: 'Leakage, I', dtype: raw, default: None, hide: part, category: Overrides}
- {id: leakage_q, label: 'Leakage, Q', dtype: raw, default: None, hide: part, category: Overrides}
- {id: spur_amplitude, label: 'Spur amplitude', dtype: raw, default: None, hide: part, category: Overrides}
- {id: spur_cycles_per_sample, label: 'Spur (cycles/sample)', dtype: raw, default: None, hide: part, category: Overrides}
- {id: amplifier_d1, label: 'Amplifier d1', dtype: raw, default: None, hide: part, category: Overrides}
- {id: amplifier_d2, label: 'Amplifier d2', dtype: raw, default: None, hide: part, category: Overrides}
- {id: amplifier_d3, label: 'Amplifier d3', dtype: raw, default: None, hide: part, category: Overrides}
- {id: carrier_offset_cycles_per_sample, label: 'Carrier offset (cycles/sample)', dtype: raw, default: None, hide: part, category: Overrides}
- {id: phase_noise_rad_per_sample, label: 'Phase noise (rad/sample)', dtype: raw, default: None, hide: part, category: Overrides}

inputs:
- {domain: stream, dtype: complex}

outputs:
- {domain: stream, dtype: complex}

asserts:
- ${ 1 <= samples_per_symbol <= 1024 }
- ${ input_power > 0 }

templates:
  imports: from gnuradio import sei
  make: |-
    sei.impairments(
        emitter=${profile} or ${emitter},
        samples_per_symbol=${samples_per_symbol},
        input_power=${input_power},
        seed=${seed},
        amplifier=${amplifier},
        filter_gain=${filter_gain},
        filter_ripple=${filter_ripple},
        filter_ripple_period_symbol_rates=${filter_ripple_period_symbol_rates},
        filter_phase_ripple_rad=${filter_phase_ripple_rad},
        filter_phase_period_symbol_rates=${filter_phase_period_symbol_rates},
        iq_gain_ratio=${iq_gain_ratio},
        iq_phase_rad=${iq_phase_rad},
        dc_i=${dc_i},
        dc_q=${dc_q},
        leakage_i=${leakage_i},
        leakage_q=${leakage_q},
        spur_amplitude=${spur_amplitude},
        spur_cycles_per_sample=${spur_cycles_per_sample},
        amplifier_d1=${amplifier_d1},
        amplifier_d2=${amplifier_d2},
        amplifier_d3=${amplifier_d3},
        carrier_offset_cycles_per_sample=${carrier_offset_cycles_per_sample},
        phase_noise_rad_per_sample=${phase_noise_rad_per_sample})
  callbacks:
  - set_emitter(${profile} or ${emitter})
  - set_samples_per_symbol(${samples_per_symbol})
  - set_input_power(${input_power})
  - set_values(filter_gain=${filter_gain})
  - set_values(filter_ripple=${filter_ripple})
  - set_values(filter_ripple_period_symbol_rates=${filter_ripple_period_symbol_rates})
  - set_values(filter_phase_ripple_rad=${filter_phase_ripple_rad})
  - set_values(filter_phase_period_symbol_rates=${filter_phase_period_symbol_rates})
  - set_values(iq_gain_ratio=${iq_gain_ratio})
  - set_values(iq_phase_rad=${iq_phase_rad})
  - set_values(dc_i=${dc_i})
  - set_values(dc_q=${dc_q})
  - set_values(leakage_i=${leakage_i})
  - set_values(leakage_q=${leakage_q})
  - set_values(spur_amplitude=${spur_amplitude})
  - set_values(spur_cycles_per_sample=${spur_cycles_per_sample})
  - set_values(amplifier_d1=${amplifier_d1})
  - set_values(amplifier_d2=${amplifier_d2})
  - set_values(amplifier_d3=${amplifier_d3})
  - set_values(carrier_offset_cycles_per_sample=${carrier_offset_cycles_per_sample})
  - set_values(phase_noise_rad_per_sample=${phase_noise_rad_per_sample})

documentation: |-
  Gives a signal a transmitter's fingerprint: filter ripple, I/Q imbalance, leakage and a spur, and the
  amplifier's curve, then carrier offset and phase noise. It can be changed while running.

  Input: the clean signal. Output: the same samples, distorted, with no delay and with their tags.

  Emitter: a preset. Profile file: a YAML profile, used instead of the preset.
  Samples per symbol: sets the filter's frequency scale.
  Input power: the signal's nominal mean power, to which the distortions are relative.
  Amplifier form: Taylor is d1 x + d2 x^2 + d3 x^3; Envelope is x (d1 + d2 |x| + d3 |x|^2).
  Seed: for the spur's first phase and the phase noise.

  The Overrides tab replaces single values of the emitter's. None keeps the emitter's own.
  Filter gain, Filter ripple, Ripple period: the filter's gain is gain + ripple cos(2 pi f / period), with f in symbol rates.
  Phase ripple, Phase period: its phase is ripple sin(2 pi f / period).
  I/Q gain ratio: I's gain over Q's; 1 is balanced. I/Q phase error: their departure from quadrature.
  DC in I, DC in Q: offsets ahead of that imbalance. Leakage, I and Leakage, Q: a constant added after it.
  Spur amplitude, Spur: an added tone and its frequency. Offsets, leakage and spur are relative to the signal's RMS.
  Amplifier d1, Amplifier d2, Amplifier d3: the curve's coefficients; 1, 0, 0 is linear.
  Carrier offset: a fixed shift of frequency. Phase noise: the standard deviation of each step of a random walk in phase.

file_format: 1
