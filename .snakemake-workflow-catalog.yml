usage:
  mandatory-flags:
    desc: None. The profile in profiles/default is loaded by itself.
    flags: ""
  software-stack-deployment:
    conda: false
    apptainer: false
    apptainer+conda: false
  report: false
