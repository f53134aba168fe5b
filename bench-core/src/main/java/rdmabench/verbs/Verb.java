package rdmabench.verbs;

import static rdmabench.os.Convention.ERROR_NUMBER;
import static rdmabench.os.Convention.NEGATIVE_AND_ERRNO;
import static rdmabench.os.Convention.NEVER_FAILS;
import static rdmabench.os.Convention.NULL_AND_ERRNO;

import java.lang.foreign.Arena;
import java.lang.foreign.SymbolLookup;
import java.util.Locale;
import rdmabench.os.Convention;
import rdmabench.os.NativeFunction;

/**
 * The exported functions of libibverbs and librdmacm that we call, each with its number of arguments and its error
 * convention. A test compares this table with the generated descriptors.
 */
enum Verb {
    IBV_ACK_ASYNC_EVENT(1, NEVER_FAILS),
    IBV_ACK_CQ_EVENTS(2, NEVER_FAILS),
    IBV_ALLOC_PD(1, NULL_AND_ERRNO),
    IBV_ATTACH_MCAST(3, ERROR_NUMBER),
    IBV_CLOSE_DEVICE(1, NEGATIVE_AND_ERRNO),
    IBV_CREATE_AH(2, NULL_AND_ERRNO),
    IBV_CREATE_AH_FROM_WC(4, NULL_AND_ERRNO),
    IBV_CREATE_COMP_CHANNEL(1, NULL_AND_ERRNO),
    IBV_CREATE_CQ(5, NULL_AND_ERRNO),
    IBV_CREATE_QP(2, NULL_AND_ERRNO),
    IBV_CREATE_SRQ(2, NULL_AND_ERRNO),
    IBV_DEALLOC_PD(1, ERROR_NUMBER),
    IBV_DEREG_MR(1, ERROR_NUMBER),
    IBV_DESTROY_AH(1, ERROR_NUMBER),
    IBV_DESTROY_COMP_CHANNEL(1, ERROR_NUMBER),
    IBV_DESTROY_CQ(1, ERROR_NUMBER),
    IBV_DESTROY_QP(1, ERROR_NUMBER),
    IBV_DESTROY_SRQ(1, ERROR_NUMBER),
    IBV_DETACH_MCAST(3, ERROR_NUMBER),
    IBV_FREE_DEVICE_LIST(1, NEVER_FAILS),
    IBV_GET_ASYNC_EVENT(2, NEGATIVE_AND_ERRNO),
    IBV_GET_CQ_EVENT(3, NEGATIVE_AND_ERRNO),
    IBV_GET_DEVICE_LIST(1, NULL_AND_ERRNO),
    IBV_GET_DEVICE_NAME(1, NULL_AND_ERRNO),
    IBV_MODIFY_QP(3, ERROR_NUMBER),
    IBV_OPEN_DEVICE(1, NULL_AND_ERRNO),
    IBV_QUERY_DEVICE(2, ERROR_NUMBER),
    _IBV_QUERY_GID_EX(6, ERROR_NUMBER),
    IBV_QUERY_PKEY(4, ERROR_NUMBER),
    IBV_QUERY_PORT(3, ERROR_NUMBER),
    IBV_QUERY_QP(4, ERROR_NUMBER),
    IBV_REG_DMABUF_MR(6, NULL_AND_ERRNO),
    IBV_REG_MR(4, NULL_AND_ERRNO),
    IBV_REG_MR_IOVA2(5, NULL_AND_ERRNO),
    RDMA_ACCEPT(2, NEGATIVE_AND_ERRNO),
    RDMA_ACK_CM_EVENT(1, NEGATIVE_AND_ERRNO),
    RDMA_BIND_ADDR(2, NEGATIVE_AND_ERRNO),
    RDMA_CONNECT(2, NEGATIVE_AND_ERRNO),
    RDMA_CREATE_EVENT_CHANNEL(0, NULL_AND_ERRNO),
    RDMA_CREATE_ID(4, NEGATIVE_AND_ERRNO),
    RDMA_CREATE_QP(3, NEGATIVE_AND_ERRNO),
    RDMA_DESTROY_EVENT_CHANNEL(1, NEVER_FAILS),
    RDMA_DESTROY_ID(1, NEGATIVE_AND_ERRNO),
    RDMA_DESTROY_QP(1, NEVER_FAILS),
    RDMA_DISCONNECT(1, NEGATIVE_AND_ERRNO),
    RDMA_EVENT_STR(1, NEVER_FAILS),
    RDMA_GET_CM_EVENT(2, NEGATIVE_AND_ERRNO),
    RDMA_JOIN_MULTICAST(3, NEGATIVE_AND_ERRNO),
    RDMA_LISTEN(2, NEGATIVE_AND_ERRNO),
    RDMA_MIGRATE_ID(2, NEGATIVE_AND_ERRNO),
    RDMA_RESOLVE_ADDR(4, NEGATIVE_AND_ERRNO),
    RDMA_RESOLVE_ROUTE(2, NEGATIVE_AND_ERRNO),
    RDMA_SET_OPTION(5, NEGATIVE_AND_ERRNO);

    private static final SymbolLookup LIBRARIES = load("libibverbs.so.1").or(load("librdmacm.so.1"));

    private final int arity;
    private final Convention convention;

    Verb(int arity, Convention convention) {
        this.arity = arity;
        this.convention = convention;
    }

    private static SymbolLookup load(String library) {
        return SymbolLookup.libraryLookup(library, Arena.global());
    }

    int arity() {
        return arity;
    }

    long address() {
        return function().address();
    }

    long call(long... arguments) {
        assert arguments.length == arity;
        return function().call(arguments);
    }

    private NativeFunction function() {
        return NativeFunction.find(LIBRARIES, name().toLowerCase(Locale.ROOT), convention);
    }
}
