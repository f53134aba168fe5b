package rdmabench.spec;

/** A port's link layer. RoCE and iWARP are both Ethernet. */
public enum LinkLayer {
    INFINIBAND,
    ETHERNET
}
