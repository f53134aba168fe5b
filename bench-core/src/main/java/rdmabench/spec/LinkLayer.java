package rdmabench.spec;

/** What a port speaks on the cable. RoCE and iWARP are both Ethernet. */
public enum LinkLayer {
    INFINIBAND,
    ETHERNET
}
