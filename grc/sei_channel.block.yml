id: sei_channel
label: Channel
category: '[SEI]'
flags: [python]

parameters:
- {id: snr_db, label: SNR (dB), dtype: raw, default: '35'}
- {id: input_power, label: Input power, dtype: real, default: '1.0', hide: part}
- {id: random_phase, label: Random phase, dtype: bool, default: 'True', hide: part}
- {id: max_delay_samples, label: Max delay (samples), dtype: real, default: '20', hide: part}
- {id: max_offset, label: Max offset (cycles/sample), dtype: real, default: 2e-4, hide: part}
- id: fading
  label: Fading
  dtype: enum
  default: none
  options: [none, rayleigh, rice]
  option_labels: [None, Rayleigh, Rice]
- {id: rice_k_db, label: Rice K (dB), dtype: real, default: '10', hide: "${ 'part' if fading == 'rice' else 'all' }"}
- {id: paths, label: Paths, dtype: int, default: '1', hide: part}
- {id: path_spacing, label: Path spacing (samples), dtype: real, default: '1', hide: "${ 'part' if paths > 1 else 'all' }"}
- {id: path_decay_db, label: Path decay (dB), dtype: real, default: '6', hide: "${ 'part' if paths > 1 else 'all' }"}
- {id: seed, label: Seed, dtype: int, default: '0', hide: part}

inputs:
- {domain: stream, dtype: complex}

outputs:
- {domain: stream, dtype: complex}

asserts:
- ${ input_power > 0 }
- ${ 1 <= paths <= 64 }
- ${ max_delay_samples >= 0 and 0 <= max_offset <= 0.5 }

templates:
  imports: from gnuradio import sei
  make: |-
    sei.channel(
        snr_db=${snr_db}, input_power=${input_power}, random_phase=${random_phase},
        max_delay_samples=${max_delay_samples}, max_offset_cycles_per_sample=${max_offset},
        fading='${fading}', rice_k_db=${rice_k_db}, paths=${paths},
        path_spacing_samples=${path_spacing}, path_decay_db=${path_decay_db}, seed=${seed})
  callbacks:
  - set_snr_db(${snr_db})

documentation: |-
  The simulator's channel. One link is drawn for the stream, or one for each tagged burst.
  The values that it opens with are those of the unsynced preset.

  Input and output: samples, with their tags.

  SNR: a sample, over the whole band, relative to Input power and before fading. None is no noise.
  Input power: the signal's nominal mean power. Behind a DAC Scaler it is the square of the scale.
  Random phase, Max delay, Max offset: the ranges of the carrier phase, the timing and the carrier offset.
  Fading: of the first path. Rice K: the power of its steady part over that of its scattered part.
  Paths: how many, with the first. Path spacing, Path decay: the others are Rayleigh echoes, each this much later and weaker.
  Seed: for the links and the noise.

file_format: 1
