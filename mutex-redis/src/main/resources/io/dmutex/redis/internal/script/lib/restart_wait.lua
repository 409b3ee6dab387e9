-- Whether the server may grant: `left` is for how many more milliseconds it must not. The other
-- fields, which lib/marker.lua describes, are there only after a review.
if require 'trusted' then
  return { left = 0 }
end
require 'primary'
return require 'marker'
