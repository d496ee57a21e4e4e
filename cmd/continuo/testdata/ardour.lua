-- Ardour as a producer sets it up: it sends clock, plays one track to its synth and
-- to Continuo, and records Continuo on a second track, which the synth also hears.
local function wait(seconds) ARDOUR.LuaAPI.usleep(math.floor(seconds * 1e6)) end
local function connect(from, to)
  assert(os.execute(string.format("jack_connect '%s' '%s'", from, to)), from .. " to " .. to)
end

assert(AudioEngine:set_backend("JACK", "", ""))
local session = assert(create_session(os.getenv("HOME") .. "/song", "song", 48000))

local function new_track(name)
  local one = ARDOUR.ChanCount(ARDOUR.DataType("midi"), 1)
  return session:new_midi_track(one, one, false, ARDOUR.PluginInfo(), nil, nil, 1, name,
    ARDOUR.PresentationInfo.max_order, ARDOUR.TrackMode.Normal, true):front()
end

local function record(track, seconds)
  track:rec_enable_control():set_value(1, PBD.GroupControlDisposition.NoGroup)
  session:goto_start(false)
  wait(0.5)
  session:maybe_enable_record(false)
  session:request_roll(ARDOUR.TransportRequestSource.TRS_UI)
  while session:transport_sample() < seconds * 48000 do wait(0.05) end
  session:request_stop(false, false, ARDOUR.TransportRequestSource.TRS_UI)
  while track:playlist():n_regions() == 0 or not session:transport_stopped() do wait(0.05) end
  wait(0.5)
  track:rec_enable_control():set_value(0, PBD.GroupControlDisposition.NoGroup)
  return track:playlist():region_list():table()[1]:to_midiregion()
end

-- A script can only get a region by recording one. Its notes are then replaced by four chords.
local player = new_track("player")
player:input():midi(0):connect("seq:out")
local region = record(player, 2.5)
player:input():midi(0):disconnect_all()
local model = region:midi_source(0):model()
local edit = model:new_note_diff_command("chords")
for note in ARDOUR.LuaAPI.note_list(model):iter() do edit:remove(note) end
for beat, chord in ipairs({ { 48, 64, 67 }, { 45, 64, 69 }, { 41, 65, 69 }, { 43, 62, 71 } }) do
  for _, pitch in ipairs(chord) do
    edit:add(ARDOUR.LuaAPI.new_noteptr(0, Temporal.Beats(beat - 1, 0), Temporal.Beats(0, 1700), pitch, 80))
  end
end
model:apply_command(session, edit)

local answer = new_track("answer")
player:output():midi(0):connect("continuo:in")
player:output():midi(0):connect("synth:in")
answer:input():midi(0):connect("continuo:out")
answer:output():midi(0):connect("synth:in")
ARDOUR.config():set_send_midi_clock(true)
connect(":MIDI Clock out", "continuo:in")

record(answer, 8)
session:save_state("", false, false, false, false, false)
close_session()
print("finished")
