package music

// Limits bound generated notes.
type Limits struct {
	Low, High Pitch
	Voices    int // 0 is any number
	Key       Key // if InKey
	InKey     bool
}

// Scale returns the pitch classes allowed.
func (l Limits) Scale() Classes {
	if l.InKey {
		return l.Key.Scale()
	}
	return AllClasses
}

// Keys returns the pitches allowed.
func (l Limits) Keys() Keys { return Span(l.Low, l.High).And(l.Scale().Keys()) }

// Fit moves a pitch into the key by a semitone, and into the range by octaves.
// It fails if the range is too narrow to hold that pitch class.
func (l Limits) Fit(p Pitch) (Pitch, bool) {
	p = l.Scale().Snap(p).Within(l.Low, l.High)
	return p, p >= l.Low
}

// Full reports whether that many voices leave no room for another.
func (l Limits) Full(voices int) bool { return l.Voices > 0 && voices >= l.Voices }

// KeyOr returns the key that was asked for, or else the one heard.
func (l Limits) KeyOr(heard Key) Key {
	if l.InKey {
		return l.Key
	}
	return heard
}
