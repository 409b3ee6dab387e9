-- Has the marker reviewed, if that is needed and possible now.
return function()
  require 'primary'
  pcall(require, 'restart_wait')
  return 'DONE'
end
