/*
 * A stand-in libibverbs whose behaviour is known exactly, for measuring a benchmark tool itself.
 * ../README.md says what it models and how to set it. This header holds what its files share.
 */
#pragma once
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <infiniband/verbs.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/uio.h>
#include <time.h>
#include <unistd.h>

#undef ibv_query_port
#undef ibv_reg_mr

/* Our own names must not clash with those of the program under test. */
#pragma GCC visibility push(hidden)

#define UNUSED __attribute__((unused))
#define COUNT(array) (sizeof(array) / sizeof *(array))
/* For code that is compiled twice, so that the default path pays nothing for the options. */
#define SPECIALISED static inline __attribute__((always_inline))

enum { PAGE = 4096, RING = 1 << 16, MAX_DEPTH = RING / 2, MAX_QPS_PER_CQ = 1024, MAX_DEVICES = 64, MAX_PORTS = 2 };
enum { MAX_LIMITS = 12, MAX_READS = 256 };
enum { MAX_GIDS = 64, MAX_PKEYS = 16, MAX_MEMBERS = 64, MULTICAST_QPN = 0xffffff, NULL_KEY = 0x7fffffff };

/* settings.c */

enum link_layer { INFINIBAND, INFINIBAND_GRH, ROCE, IWARP, UNSPECIFIED };
enum gid_form { GID_EMPTY, GID_LINK_LOCAL, GID_IPV6, GID_IPV4, GID_MAC };

enum direction { OUT, IN };
enum memory { HOST_MEMORY = 1, GPU_MEMORY = 2 };

/* A rate that all ports which name it share. `member` counts a bond's members from 1, and 0 holds for every QP. */
struct limit { char name[40]; double ns_per_byte[2]; unsigned memories, member; };

/* What lies behind a described port. Only ports of one network reach each other. */
struct cable { char network[64]; unsigned limit_count, members; struct limit limits[MAX_LIMITS]; };

/* What can differ between the devices of one process. The GUIDs and the GID count only if it is `described`. */
struct adapter {
	enum link_layer link;
	bool described, atomics;
	uint32_t vendor_id, part_id, max_qp_wr, max_rd_atomic, speed, sm_lid;
	char firmware[64];
	__be64 node_guid, system_guid;
	union ibv_gid gid;
	struct { enum ibv_port_state state; enum ibv_mtu mtu; uint8_t width, physical_state; } port[MAX_PORTS];
	double ns_per_byte, read_slowdown, send_slowdown;
	uint64_t stall_after_ns, stall_ns;
	struct cable cable;
};

extern struct model {
	struct adapter adapter;
	double gpu_slowdown;
	uint64_t latency_ns, fail_after, copy_up_to, drop_every, memlock_bytes;
	bool paced, described, clamp_inline, leaks, peer_memory, report_pinned;
	const char *dir;
	int record_fd, capture_fd, ports, vectors, gid_count, pkey_count;
	uint32_t max_inline, odp;
	struct { enum gid_form form; enum ibv_gid_type type; } gids[MAX_GIDS];
	uint16_t pkeys[MAX_PKEYS];
	struct { uint64_t request, offset; unsigned qp; } flip;
	struct { const char *name; int error; uint64_t call; } failing;
} model;

/* shared.c: what peers map */

/* Something that carries one message at a time. It is busy until `free_ps` after its epoch. */
struct link { _Alignas(64) _Atomic uint64_t free_ps, epoch_ns; };

/* One port's outgoing link. Peers map it too, because the data of their reads leaves through it. */
struct port {
	struct link link;
	_Atomic uint64_t stall_at_ps, stall_ps;
	uint64_t stall_after_ps;
	double ns_per_byte;
	uint32_t number;
	bool paced, active;
	struct cable cable;
};

/* The low bits of a message's stamp. The rest is its arrival time. */
enum { HAS_IMMEDIATE = 1, IS_WRITE = 2, HAS_SOURCE = 4, STAMP_BITS = 3 };

/* The part of a QP or an SRQ that its peers map. Each side's counter has a cache line to itself. */
struct inbox {
	_Alignas(64) _Atomic uint64_t sent;
	atomic_flag senders_lock;
	_Alignas(64) _Atomic uint64_t receives_posted;
	_Alignas(64) _Atomic uint64_t taken;
	_Alignas(64) pid_t owner;
	uint32_t index, port, pd, srq, access, qkey, turn;
	bool copies, takes_datagrams, is_xrc_srq;
	_Alignas(64) struct message { uint64_t stamp; uint32_t length, immediate; } messages[RING];
	/* The rest takes no memory until it is used. `flip` is an offset plus one, and address 0 is the null MR. */
	struct source { uint64_t address; uint32_t flip; pid_t owner; } sources[RING];
	/* `qp_num` is the sender's for UD and the target's for XRC. */
	struct envelope { struct ibv_grh grh; uint32_t qp_num; uint16_t lid; uint8_t sl; bool global; } envelopes[RING];
};

/* The first page of a remotely accessible region's file. Deregistering clears `access`. */
struct region { uint64_t start, end; uint32_t access, pd, index; pid_t owner; };
struct group { _Atomic uint32_t members[MAX_MEMBERS]; };

const char *file_of(const char *kind, uint32_t number);
int create_numbered(const char *kind, size_t size, uint32_t *number);
void *map_numbered(const char *kind, uint32_t number, size_t populate);
bool read_numbered(const char *kind, uint32_t number, size_t offset, void *out, size_t size);
struct inbox *create_inbox(uint32_t *number);
struct inbox *map_inbox(uint32_t number);
void destroy_inbox(struct inbox *inbox, uint32_t number);
void *map_common(const char *kind, size_t size);
struct group *map_group(const union ibv_gid *gid);

static inline uint64_t now_ns(void)
{
	struct timespec t;
	clock_gettime(CLOCK_MONOTONIC, &t);
	return t.tv_sec * 1000000000ull + t.tv_nsec;
}

/* `now` starts at 0, so a poll reads the clock at most once, and never on a link with no timing. */
static inline bool is_due(uint64_t due, uint64_t *now) { return due <= *now || (!*now && due <= (*now = now_ns())); }

/* Returns when the link has done this work, after all that it already had. */
static inline uint64_t occupy(struct link *link, uint64_t now, uint64_t busy_ps)
{
	uint64_t epoch = link->epoch_ns, now_ps = (now - epoch) * 1000, free = link->free_ps, done;
	do
		done = (free > now_ps ? free : now_ps) + busy_ps;
	while (!atomic_compare_exchange_weak(&link->free_ps, &free, done));
	return epoch + done / 1000;
}

static inline void lock(atomic_flag *flag)
{
	while (atomic_flag_test_and_set_explicit(flag, memory_order_acquire))
		sched_yield();
}

static inline void unlock(atomic_flag *flag) { atomic_flag_clear_explicit(flag, memory_order_release); }

/* Private objects. Each `handle` field holds the creation index. */

/* A peer's inbox as one sender sees it. `gate` counts the messages that the peer has accepted. */
struct route {
	struct inbox *inbox, *srq;
	_Atomic uint64_t *gate;
	uint64_t sent, gate_seen;
	uint32_t number;
	struct route *next;
};

struct receive_queue {
	struct inbox *inbox;
	uint64_t posted, taken, depth;
	bool keeps_buffers;
	atomic_flag lock;
	uint64_t ids[RING];
	struct ibv_sge buffers[RING];
};

/* Pairs an inbox's messages with a queue's receives. */
struct receiver {
	struct inbox *inbox;
	struct receive_queue *queue;
	uint64_t received, arrived;
	uint32_t qp_num;
	bool plain, datagram, xrc;
};

struct signaled { uint64_t wr_id, due, through, ticket; struct route *route; enum ibv_wc_opcode opcode; enum ibv_wc_status status; };

/* The limits that one direction of a connection crosses. */
struct path { unsigned count; struct step { struct link *link; double ns_per_byte; unsigned memories; } steps[2 * MAX_LIMITS]; };

struct qp {
	union { struct ibv_qp verbs; struct ibv_qp_ex ex; };
	struct ibv_qp_init_attr init;
	bool can_send, plain, broken, unreachable;
	struct route *peer, *routes, *last_route;
	struct port *port, *peer_port;
	struct { uint32_t rkey; uint64_t start, end; struct region *region; } window;
	uint64_t posted, retired, last_ticket, signaled_head, signaled_tail;
	uint64_t ring_mask; /* Only as much of `signaled` is used as the depth needs, so that it stays in the cache. */
	uint64_t post_calls, inlined, bytes;
	struct { _Atomic uint64_t due; _Atomic char *target; char byte; struct qp *next; } held;
	struct receiver receiver;
	const struct adapter *adapter;
	char *inline_copies;
	struct batch *batch;
	struct steering *steering;
	uint64_t paced_until_ps;
	uint64_t send_ops, pinned;
	unsigned recorded_sends, recorded_receives;
	struct ibv_qp_attr attr;
	struct path paths[2];
	uint64_t reads, read_done[MAX_READS];
	struct receive_queue queue;
	struct signaled signaled[MAX_DEPTH];
};

struct srq {
	struct ibv_srq verbs;
	struct ibv_srq_attr attr;
	struct cq *cq;
	_Atomic unsigned users;
	uint32_t number;
	unsigned recorded_receives;
	struct receiver receiver;
	struct receive_queue queue;
};

struct cq {
	union { struct ibv_cq verbs; struct ibv_cq_ex ex; };
	int count, next;
	struct { bool armed; unsigned pending; uint64_t polled, announced; struct cq *next; } events;
	struct { int count, *sizes; } recorded;
	struct ibv_wc current;
	struct member { struct qp *sender; struct receiver *receiver; } members[MAX_QPS_PER_CQ];
};

struct ah { struct ibv_ah verbs; struct envelope envelope; struct group *group; };

/* A parent domain protects as the domain that it wraps, so `protection` is that one's index. */
struct pd { struct ibv_pd verbs; unsigned protection; };

/* objects.c */

enum kind { CONTEXT, PD, TD, XRCD, MR, CHANNEL, CQ, SRQ, QP, AH, FLOW, KINDS };

unsigned track(enum kind kind, void *object);
unsigned index_of(enum kind kind, const void *object);
int release(const char *verb, enum kind kind, const void *object, int error);
bool find_mr(const struct ibv_sge *sge, bool by_address, struct ibv_mr *out);

/* faults.c */

int injected(const char *verb);
uint32_t flip_for(const struct qp *qp, uint32_t length);
uint64_t stall_for(struct port *port, uint64_t start_ps);

/* record.c, names.c */

/* Both give `error` back, and leave it in errno. The arguments cost nothing unless the record is on. */
#define record(error, ...) ({ int e_ = (error); if (model.record_fd) write_line(e_, __VA_ARGS__); e_ ? errno = e_ : 0; })
#define record_call(verb, error, format, ...) record(injected(verb) ?: (error), verb format, ##__VA_ARGS__)

void write_line(int error, const char *format, ...) __attribute__((format(printf, 2, 3)));
const char *text(const char *format, ...) __attribute__((format(printf, 1, 2)));
const char *hex(const void *bytes, size_t size);
const char *describe_gid(const union ibv_gid *gid);
const char *describe_address(const struct ibv_ah_attr *attr);
const char *describe_qp_attr(const struct ibv_qp_attr *attr, int mask);
const char *peer_index(uint32_t number);
void watch_requests(struct ibv_context_ops *ops);

struct name { uint64_t value; const char *text; };
extern const struct name access_names[], qp_type_names[], qp_state_names[], mtu_names[], rate_names[], opcode_names[],
	send_flag_names[], send_op_names[], cq_flag_names[], wc_field_names[], port_state_names[], width_names[],
	migration_names[], odp_names[], open_flag_names[];
const char *name_of(const struct name *names, uint64_t value);
const char *flags_of(const struct name *names, uint64_t flags);

/* described.c, limits.c, flight.c */

int list_described_devices(char names[MAX_DEVICES][IBV_SYSFS_NAME_MAX]);
void describe_adapter(const char *device, struct adapter *adapter);
void find_paths(struct qp *qp);
uint64_t cross_path(const struct path *path, uint64_t now, uint64_t length, enum memory memory);
void land_at(struct qp *qp, _Atomic char *target, char byte, uint64_t arrival);
void land_held_byte(struct qp *qp);

/* pinned.c */

uint64_t qp_bytes(const struct ibv_qp_init_attr_ex *init);
uint64_t cq_bytes(uint64_t entries);
uint64_t srq_bytes(uint64_t depth);
uint64_t region_bytes(const void *address, size_t length);
int pin(uint64_t bytes, unsigned *queues);
void unpin(uint64_t bytes, unsigned *queues);

/* device.c, port.c, address.c */

unsigned *queues_of(struct ibv_context *context);
const struct adapter *adapter_of(const struct ibv_device *device);
uint32_t next_turn(struct ibv_context *context);
struct port *port_of(const struct ibv_device *device, unsigned port);
bool is_port(unsigned port);
uint16_t lid_of(const struct ibv_device *device, unsigned port);
int gid_at(const struct ibv_device *device, unsigned port, unsigned index, struct ibv_gid_entry *entry);
int query_port(struct ibv_context *context, uint8_t port, struct ibv_port_attr *out, size_t size);
bool is_ipv4(const union ibv_gid *gid);
int check_address(struct ibv_context *context, const struct ibv_ah_attr *attr);
void address_datagram(struct envelope *envelope, const struct qp *qp, const struct ibv_send_wr *wr, uint32_t length);

/* domains.c, memory.c */

struct ibv_td *alloc_td(struct ibv_context *context, struct ibv_td_init_attr *init);
int dealloc_td(struct ibv_td *td);
struct ibv_pd *alloc_parent_domain(struct ibv_context *context, struct ibv_parent_domain_init_attr *init);
struct ibv_xrcd *open_xrcd(struct ibv_context *context, struct ibv_xrcd_init_attr *init);
int close_xrcd(struct ibv_xrcd *xrcd);
struct ibv_mr *alloc_null_mr(struct ibv_pd *pd);
bool open_window(struct qp *qp, uint32_t rkey);
void close_window(const struct qp *qp);
extern struct mr *_Atomic gpu_regions;
void *gpu_alias(uint64_t address);

/* Where the device finds the bytes at an address of this process. The CPU cannot touch GPU memory at its own address. */
static inline void *by_dma(uint64_t address) { return (gpu_regions ? gpu_alias(address) : NULL) ?: (void *)address; }

/* ethernet.c */

void start_steering(struct qp *qp);
struct ibv_flow *create_flow(struct ibv_qp *qp, struct ibv_flow_attr *attr);
int destroy_flow(struct ibv_flow *flow);
int change_mac_group(struct qp *qp, const union ibv_gid *gid, bool join);
int modify_qp_rate_limit(struct ibv_qp *verbs, struct ibv_qp_rate_limit_attr *attr);
int send_frame(struct qp *qp, const struct ibv_send_wr *wr, uint32_t length, uint64_t due);

/* cq.c, poll.c, events.c */

struct ibv_cq_ex *create_cq_ex(struct ibv_context *context, struct ibv_cq_init_attr_ex *init);
void join_cq(struct cq *cq, struct qp *sender, struct receiver *receiver);
void leave_cq(struct cq *cq, const struct qp *sender, const struct receiver *receiver);
int poll_cq(struct ibv_cq *verbs, int room, struct ibv_wc *wc);
int take_completions(struct cq *cq, int room, struct ibv_wc *wc);
uint64_t waiting_completions(const struct cq *cq);
extern pthread_mutex_t events_lock;
void start_thread(void *(*run)(void *));
void watch_cq(struct cq *cq);
void unwatch_cq(struct cq *cq);
int poll_watched_cq(struct cq *cq, int room, struct ibv_wc *wc);
int req_notify_cq(struct ibv_cq *verbs, int solicited_only);

/* qp.c, route.c, send.c, receive.c, work-request.c */

struct ibv_qp *create_qp_ex(struct ibv_context *context, struct ibv_qp_init_attr_ex *init);
struct route *route_to(struct qp *qp, uint32_t number);
void close_routes(struct qp *qp);
int send_datagram(struct qp *qp, uint32_t number, const struct ibv_send_wr *wr, uint32_t length, uint64_t due);
int post_send(struct ibv_qp *verbs, struct ibv_send_wr *wr, struct ibv_send_wr **bad);
int post_recv(struct ibv_qp *verbs, struct ibv_recv_wr *wr, struct ibv_recv_wr **bad);
int post_srq_recv(struct ibv_srq *verbs, struct ibv_recv_wr *wr, struct ibv_recv_wr **bad);
struct ibv_srq *create_srq_ex(struct ibv_context *context, struct ibv_srq_init_attr_ex *init);
int get_srq_num(struct ibv_srq *verbs, uint32_t *number);
void offer_work_requests(struct qp *qp);

static inline bool is_atomic(enum ibv_wr_opcode op) { return op == IBV_WR_ATOMIC_CMP_AND_SWP || op == IBV_WR_ATOMIC_FETCH_AND_ADD; }
static inline bool is_write(enum ibv_wr_opcode op) { return op == IBV_WR_RDMA_WRITE || op == IBV_WR_RDMA_WRITE_WITH_IMM; }
static inline bool is_send(enum ibv_wr_opcode op) { return op == IBV_WR_SEND || op == IBV_WR_SEND_WITH_IMM; }
static inline bool has_immediate(enum ibv_wr_opcode op) { return op == IBV_WR_SEND_WITH_IMM || op == IBV_WR_RDMA_WRITE_WITH_IMM; }
static inline uint32_t rkey_of(const struct ibv_send_wr *wr) { return is_atomic(wr->opcode) ? wr->wr.atomic.rkey : wr->wr.rdma.rkey; }

/* An inline request's key means nothing. */
static inline bool uses_null_mr(const struct ibv_send_wr *wr) { return wr->sg_list->lkey == NULL_KEY && !(wr->send_flags & IBV_SEND_INLINE); }

/* A request's data, or NULL for the null MR. It is the CPU that reads inline data. */
static inline void *local_bytes(const struct ibv_send_wr *wr)
{
	return wr->send_flags & IBV_SEND_INLINE ? (void *)wr->sg_list->addr : uses_null_mr(wr) ? NULL : by_dma(wr->sg_list->addr);
}

static inline bool is_connectionless(enum ibv_qp_type type) { return type == IBV_QPT_UD || type == IBV_QPT_RAW_PACKET; }

#pragma GCC visibility pop
