package rdmabench.endpoint;

import rdmabench.os.Pages;

/**
 * The settings that the two ends have agreed on.
 *
 * @param pageBytes the larger page size; small messages rotate through one page
 * @param usesGid whether packets carry a routing header
 * @param peerReadLimit the most reads in flight that the peer's device allows
 * @param opensBothEnds whether the peer gets the test's remote right even if it posts nothing, as in perftest
 */
public record LinkTerms(
        int mtuBytes, int pageBytes, int cacheLineBytes, boolean usesGid, int peerReadLimit, boolean opensBothEnds) {
    /** For a peer that is just like this end. */
    public static LinkTerms of(Adapter adapter) {
        return new LinkTerms(
                adapter.activeMtuBytes(),
                Pages.PAGE_BYTES,
                Pages.CACHE_LINE_BYTES,
                adapter.firstPort().needsGid(),
                Integer.MAX_VALUE,
                false);
    }
}
