// Plays four chords to Continuo, prints what it hears and expects, and sounds its answer.
// Start the continuo program, boot the server for sound, then run this block.
(
var continuo = NetAddr("127.0.0.1", 9440);
var sounding = Dictionary.new;

OSCdef(\continuoNote, { |msg|
	var pitch = msg[1], velocity = msg[2], id = 128 * msg[3] + pitch;
	sounding.removeAt(id) !? { |synth| synth.release };
	if(velocity > 0) {
		if(msg[4] == \continuo) { "plays %".format(pitch).postln };
		if(s.serverRunning) { sounding[id] = Synth(\default, [freq: pitch.midicps, amp: velocity / 1000]) };
	};
}, '/continuo/out/note');
OSCdef(\continuoHeard, { |msg| "heard %".format(msg[1]).postln }, '/continuo/out/heard');
OSCdef(\continuoNext, { |msg|
	if(msg[1] == 1) { "expects %".format(msg[3]).postln };
}, '/continuo/out/prediction');
OSCdef(\continuoError, { |msg| msg[1].asString.warn }, '/continuo/error');

continuo.sendMsg('/continuo/subscribe');
continuo.sendMsg('/continuo/set/mode', "continue");
continuo.sendMsg('/continuo/set/thru', "on"); // so that the chords sound too
CmdPeriod.doOnce { continuo.sendMsg('/continuo/panic') };

fork {
	["C", "Am", "F", "G7"].do { |name|
		continuo.sendMsg('/continuo/chord', name);
		1.wait;
	};
	continuo.sendMsg('/continuo/chord'); // release, and the pause brings an answer
};
)
