id: sei_sim_radio_sink
label: Simulated Radio Sink
category: '[SEI]'
flags: [python, throttle]

parameters:
- {id: serial, label: Serial, dtype: string, default: SIM-TX}
- {id: sample_rate, label: Sample rate, dtype: real, default: samp_rate}
- {id: frequency, label: Frequency (Hz), dtype: real, default: 915e6}
- {id: gain, label: Gain (dB), dtype: real, default: '0'}
- {id: lo_offset, label: LO offset (Hz), dtype: real, default: '0', hide: part}
- {id: master_clock, label: Master clock (Hz), dtype: real, default: '0', hide: part}
- {id: port, label: Port, dtype: int, default: '0', hide: part}

inputs:
- {domain: stream, dtype: complex}

outputs:
- {domain: message, id: async_msgs, optional: true}

asserts:
- ${ 0 < sample_rate <= 61.44e6 }
- ${ 0 <= gain <= 89.75 }

templates:
  imports: from gnuradio import sei
  make: |-
    sei.sim_radio_sink(
        serial=${serial}, sample_rate=${sample_rate}, frequency_hz=${frequency}, gain_db=${gain},
        lo_offset_hz=${lo_offset}, master_clock_hz=${master_clock} or None, port=${port} or None)
  callbacks:
  - set_gain(${gain})
  - self.${id}.set_center_freq(self.${id}.tune_request(${frequency}, ${lo_offset}))

documentation: |-
  One end of a simulated B210, in real time, to put in the place of a USRP Sink.
  Every simulated source on this machine hears every simulated sink, in any process.

  Input: samples within 1, with tx_sob, tx_eob and tx_time if any. async_msgs: underflows and late bursts.

  Serial: any name. Each has its own crystal and fingerprint.
  Sample rate, Frequency, Gain, LO offset: coerced as a B210 would.
  Master clock: 0 is UHD's automatic choice.
  Port: the first of four on loopback that carry the air; 0 is SEI_SIM_PORT, else 5590.

file_format: 1
