id: sei_framer
label: Framer
category: '[SEI]'
flags: [python]

parameters:
- {id: frame_length, label: Frame length, dtype: int, default: '1000'}
- {id: sample_rate, label: Sample rate, dtype: real, default: samp_rate}
- {id: model, label: Model, dtype: file_open, default: '', hide: "${ 'none' if model else 'part' }"}
- {id: hop, label: Hop, dtype: int, default: '0', hide: "${ 'none' if hop else 'part' }"}
- id: trigger
  label: Trigger
  dtype: enum
  default: auto
  options: [auto, continuous, burst]
  option_labels: ["The model's, else continuous", Continuous, Burst]
  hide: ${ 'part' if trigger == 'auto' else 'none' }
- {id: threshold_db, label: Threshold (dB), dtype: real, default: '10', hide: "${ 'none' if trigger == 'burst' else 'all' }"}
- {id: pre_roll, label: Pre-roll, dtype: int, default: '0', hide: "${ 'part' if trigger == 'burst' else 'all' }"}
- {id: hold, label: Hold, dtype: int, default: '64', hide: "${ 'part' if trigger == 'burst' else 'all' }"}
- {id: max_burst, label: Longest burst, dtype: int, default: 2**22, hide: "${ 'part' if trigger == 'burst' else 'all' }"}
- {id: shift_hz, label: Shift (Hz), dtype: real, default: '0', hide: "${ 'all' if model else 'part' }"}
- {id: bandwidth_hz, label: Bandwidth (Hz), dtype: real, default: '0', hide: "${ 'all' if model else 'part' }"}

inputs:
- {domain: stream, dtype: complex}

outputs:
- {domain: stream, dtype: complex, vlen: '${ frame_length }'}

asserts:
- ${ 1 <= frame_length <= 2**20 }
- ${ hop >= 0 and bandwidth_hz >= 0 and sample_rate >= 0 }
- ${ 0 <= pre_roll < frame_length }

templates:
  imports: from gnuradio import sei
  make: |-
    sei.framer(
        frame_length=${frame_length}, sample_rate=${sample_rate} or None, hop=${hop} or None,
        % if trigger == 'burst':
        trigger='burst', threshold_db=${threshold_db}, pre_roll=${pre_roll}, hold=${hold}, max_burst=${max_burst},
        % elif trigger == 'continuous':
        trigger='continuous',
        % endif
        shift_hz=${shift_hz} or None, bandwidth_hz=${bandwidth_hz} or None, model=${model})

documentation: |-
  Cuts a stream into frames, continuously or from bursts, and never across a gap.

  Input: samples. A jump in rx_time, a change of rx_rate or rx_freq, or sei_gap marks a gap.
  Output: frames, tagged with their position, time, rate, bursts and gaps where these change.

  Frame length: samples a frame; it must be the model's, which sei train prints.
  Sample rate: used until an rx_rate tag says otherwise; 0 if it is not known.
  Model: take the shift, band filter and trigger that this model was trained with.
  Hop: samples from one frame to the next; 0 is the frame length.
  Trigger: Burst takes frames only while the power is Threshold above a tracked noise floor.
  Pre-roll: samples kept ahead of a burst. Hold: quiet samples that end it.
  Longest burst: after so many samples, the level is taken for a new noise floor.
  Shift: the frequency that is moved to zero. Bandwidth: the band then kept; 0 keeps all.

file_format: 1
