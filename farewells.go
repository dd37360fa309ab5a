package facet

import (
	"time"

	"github.com/facet/facet/internal/envelope"
	"github.com/facet/facet/internal/queue"
)

// maxFarewells bounds the kicks and redirects that wait for their players. The oldest is forgotten.
const maxFarewells = 1 << 14

// farewell is a kick or a redirect that may not have reached its client.
type farewell struct {
	goodbye envelope.Goodbye
	tokens  [2]envelope.Token
	account string // empty if the client had a link at the time, and so may have been told
	until   time.Time
	settled bool
}

// farewells keeps each farewell for as long as its client may try to resume.
type farewells struct {
	byAge     queue.Ring[*farewell]
	byToken   map[tokenKey]*farewell
	byAccount map[string]*farewell
	redirects int // that no client is known to have had
}

func (fs *farewells) add(f *farewell) {
	if fs.byToken == nil {
		fs.byToken, fs.byAccount = map[tokenKey]*farewell{}, map[string]*farewell{}
	}
	if fs.byAge.Len() == maxFarewells {
		fs.forgetOldest()
	}
	fs.byAge.Push(f)
	for _, t := range f.tokens {
		if t != (envelope.Token{}) {
			fs.byToken[keyOf(t)] = f
		}
	}
	if f.account != "" {
		fs.byAccount[f.account] = f
	}
	if Reason(f.goodbye.Reason) == Redirected {
		fs.redirects++
	}
}

// find returns the farewell for an entrant's token or account, or nil. An account is told only
// once, since it may then mean to join afresh.
func (fs *farewells) find(e *entrant) *farewell {
	f := fs.byAccount[e.admission.Account]
	if e.applicant.Resuming {
		f = fs.byToken[keyOf(e.token)]
	}
	if f != nil {
		fs.settle(f)
	}
	return f
}

// settle notes that a client has been told. Its token is still answered, in case that is lost too.
func (fs *farewells) settle(f *farewell) {
	if f.settled {
		return
	}
	f.settled = true
	if fs.byAccount[f.account] == f {
		delete(fs.byAccount, f.account)
	}
	if Reason(f.goodbye.Reason) == Redirected {
		fs.redirects--
	}
}

func (fs *farewells) expire(now time.Time) {
	for fs.byAge.Len() > 0 && !now.Before((*fs.byAge.Front()).until) {
		fs.forgetOldest()
	}
}

func (fs *farewells) forgetOldest() {
	f := fs.byAge.Pop()
	fs.settle(f)
	for _, t := range f.tokens {
		delete(fs.byToken, keyOf(t))
	}
}
