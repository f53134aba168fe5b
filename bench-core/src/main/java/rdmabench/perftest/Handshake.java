package rdmabench.perftest;

import java.time.Duration;
import java.util.Optional;
import rdmabench.endpoint.Adapter;
import rdmabench.endpoint.LinkTerms;
import rdmabench.model.AdapterInfo;
import rdmabench.os.Pages;
import rdmabench.os.RunException;
import rdmabench.spec.TestSpec;
import rdmabench.spec.Workload;
import rdmabench.verbs.Mtu;

/**
 * The exchanges before anything is allocated: versions, page and cache line sizes, the MTU and the options.
 *
 * @param adapter with the GID that suits this peer
 * @param test the test as it will run
 * @param peerPause the longest that the peer's pacing keeps it silent
 * @param peerDuration how long the peer's run lasts, if it is timed and the peer says so
 * @param heartbeatInterval how often the peer wants a heartbeat; zero if the peer does not support heartbeats
 */
record Handshake(
        Version peer,
        Adapter adapter,
        TestSpec test,
        LinkTerms link,
        Duration peerPause,
        Optional<Duration> peerDuration,
        Duration heartbeatInterval) {
    private static final int MAX_PAGE_BYTES = 1 << 21;

    static Handshake exchange(
            Conversation conversation, SessionSpec session, Adapter adapter, SessionListener listener) {
        Version offered = session.control().negotiates() ? Version.CURRENT : Version.PLAIN;
        Version peer = parse(conversation.exchange(
                Version.BYTES,
                Version.BYTES,
                received -> (received == null ? offered : answerTo(parse(received), offered)).encode()));
        boolean negotiates = peer.negotiatesWith(offered);
        requireSuitable(peer, session.test().workload().verified(), negotiates);
        int pageBytes = larger(conversation, Pages.PAGE_BYTES, "page size", MAX_PAGE_BYTES);
        int cacheLineBytes = larger(conversation, Pages.CACHE_LINE_BYTES, "cache line size", pageBytes);
        int mtuBytes = agreeOnMtu(conversation, session, adapter, listener);
        TestSpec test = session.testAt(mtuBytes);

        boolean usesGid = adapter.firstPort().needsGid();
        int peerReadLimit = Integer.MAX_VALUE;
        Duration peerPause = Duration.ZERO;
        Optional<Duration> peerDuration = Optional.empty();
        Duration heartbeatInterval = Duration.ZERO;
        if (negotiates) {
            Workload workload = test.workload();
            NegotiationRecord own = NegotiationRecord.of(
                    session,
                    test,
                    adapter.firstPort(),
                    adapter.attributes().maxReadsAsTarget(),
                    adapter.usesCreditsFor(workload));
            NegotiationRecord theirs =
                    new Negotiation(own, workload, session.role(), peer, pageBytes).run(conversation);
            peerReadLimit = theirs.readLimit();
            peerDuration = theirs.duration();
            if (peer.ours()) {
                usesGid |= theirs.needsGid();
                peerPause = theirs.longestPause();
                heartbeatInterval = theirs.heartbeatInterval();
            }
        }
        if (negotiates && peer.ours()) {
            InventoryExchange.exchange(
                    conversation,
                    AdapterInfo.portName(
                            adapter.device().name(), adapter.firstPort().number()),
                    listener);
        }
        conversation.setKeyForm(usesGid, peer);
        boolean choosesGid =
                session.port().gidIndex().isEmpty() && session.control().method() != ControlSpec.Method.CM;
        return new Handshake(
                new Version(peer.number(), peer.ours() && negotiates),
                choosesGid && peer.ignoresGidScope()
                        ? adapter.ignoringGidScope(session.port().preferIpv6())
                        : adapter,
                test,
                new LinkTerms(mtuBytes, pageBytes, cacheLineBytes, usesGid, peerReadLimit, true),
                peerPause,
                peerDuration,
                heartbeatInterval);
    }

    private static void requireSuitable(Version peer, boolean verified, boolean negotiates) {
        if (!peer.isSupported()) {
            throw new RunException("the peer is perftest " + peer.number()
                    + ", which is too old: 5.70 is the oldest that can be used");
        }
        if (verified && !(peer.ours() && negotiates)) {
            throw new RunException(
                    peer.ours()
                            ? "--data_validation cannot be used with --dont_xchg_versions at either end"
                            : "--data_validation works only between two rdmabench ends, and the peer is C perftest "
                                    + peer.number());
        }
    }

    private static Version answerTo(Version client, Version offered) {
        return client.canNegotiate() ? offered : Version.PLAIN;
    }

    private static Version parse(byte[] message) {
        return Version.parse(message)
                .orElseThrow(() ->
                        new RunException("the peer is not perftest or rdmabench: its first message holds no version"));
    }

    private static int larger(Conversation conversation, int own, String what, int limit) {
        int theirs = conversation.exchangeInt(own);
        if (theirs > limit || (theirs > own && Integer.bitCount(theirs) != 1)) {
            throw new RunException("the peer claims a " + what + " of " + theirs + " bytes, which cannot be right");
        }
        return Math.max(own, theirs);
    }

    private static int agreeOnMtu(
            Conversation conversation, SessionSpec session, Adapter adapter, SessionListener listener) {
        int active = adapter.activeMtuBytes();
        int own = Math.min(active, session.mtuBytes().orElse(active));
        if (session.mtuBytes().orElse(active) > active) {
            listener.warning("--mtu is above the port's active MTU, so " + active + " is used");
        }
        int code = conversation.exchange(new byte[] {(byte) ('0' + Mtu.code(own)), 0})[0] - '0';
        return code >= Mtu.code(Mtu.MIN_BYTES) && code <= Mtu.code(Mtu.MAX_BYTES)
                ? Math.min(own, Mtu.bytes(code))
                : own;
    }
}
