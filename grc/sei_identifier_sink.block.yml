id: sei_identifier_sink
label: Identifier Sink
category: '[SEI]'
flags: [python]

parameters:
- {id: model, label: Model, dtype: file_open, default: ''}
- id: takes
  label: Input
  dtype: enum
  default: frames
  options: [frames, images]
  option_labels: [Frames, Bispectrum images]
  hide: part
- {id: frame_length, label: Frame length, dtype: int, default: '1000', hide: "${ 'part' if takes == 'frames' else 'all' }"}
- {id: nfft, label: FFT size, dtype: int, default: '128', hide: "${ 'all' if takes == 'frames' else 'part' }"}
- id: when_full
  label: When full
  dtype: enum
  default: wait
  options: [wait, drop]
  option_labels: [Wait, Drop]
- {id: frames_per_decision, label: Frames a decision, dtype: int, default: '0', hide: "${ 'none' if frames_per_decision else 'part' }"}
- {id: false_reject, label: False-reject rate, dtype: real, default: '-1', hide: "${ 'part' if false_reject < 0 else 'none' }"}
- {id: show, label: Print decisions, dtype: bool, default: 'False', hide: part}
- {id: log, label: Frame log, dtype: file_save, default: '', hide: "${ 'none' if log else 'part' }"}
- {id: queue_frames, label: Queue (frames), dtype: int, default: '0', hide: part}
- {id: device, label: Device, dtype: string, default: cpu, options: [cpu, cuda], hide: part}

inputs:
- domain: stream
  dtype: ${ 'complex' if takes == 'frames' else 'float' }
  vlen: ${ frame_length if takes == 'frames' else nfft * nfft }

outputs:
- {domain: message, id: decisions, optional: true}

asserts:
- ${ len(model) > 0 }
- ${ false_reject <= 0.5 }
- ${ frames_per_decision >= 0 and queue_frames >= 0 }

templates:
  imports: from gnuradio import sei
  make: |-
    sei.identifier_sink(
        model=${model}, when_full='${when_full}', input='${takes}',
        % if takes == 'frames':
        frame_length=${frame_length},
        % endif
        frames_per_decision=${frames_per_decision} or None, queue_frames=${queue_frames} or None,
        false_reject_rate=None if ${false_reject} < 0 else ${false_reject},
        log=${log}, device=${device}, on_decision=sei.print_decision if ${show} else None)

documentation: |-
  Names the emitter of every frame or calls it unknown, and joins the evidence into decisions.

  Input: a Framer's frames, or a Bispectrum's images for a bispectrum model.
  decisions: a dict for each, with emitter (nil for unknown), best, confidence, novelty, probabilities, frames, sample_start and time.

  Model: a file from sei train. A framer whose settings contradict it stops the flowgraph.
  Input: which of the two the port takes.
  Frame length, FFT size: the model's, so that the ports can be checked.
  When full: Wait loses no frame. Drop never stalls a radio, and counts what it drops.
  Frames a decision: 0 is one decision a burst, or one every 16 frames of a continuous stream.
  False-reject rate: the share of known emitters' frames to call unknown, as 0.05. -1 is the model's; 0 names every frame.
  Print decisions: a line for each on the console.
  Frame log: a file that gains a line of JSON for each frame.
  Queue: frames that may wait to be classified; 0 chooses 16 to 64 MiB of them.
  Device: where the model runs.

file_format: 1
