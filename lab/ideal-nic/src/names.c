/* The names of enums and flags, for the record and the settings. */
#include "nic.h"

#define N(prefix, name) { prefix##name, #name }

const struct name access_names[] = { N(IBV_ACCESS_, LOCAL_WRITE), N(IBV_ACCESS_, REMOTE_WRITE), N(IBV_ACCESS_, REMOTE_READ),
	N(IBV_ACCESS_, REMOTE_ATOMIC), N(IBV_ACCESS_, MW_BIND), N(IBV_ACCESS_, ZERO_BASED), N(IBV_ACCESS_, ON_DEMAND),
	N(IBV_ACCESS_, HUGETLB), N(IBV_ACCESS_, RELAXED_ORDERING), { 0 } };

const struct name qp_type_names[] = { N(IBV_QPT_, RC), N(IBV_QPT_, UC), N(IBV_QPT_, UD), N(IBV_QPT_, RAW_PACKET),
	N(IBV_QPT_, XRC_SEND), N(IBV_QPT_, XRC_RECV), N(IBV_QPT_, DRIVER), { 0 } };

const struct name qp_state_names[] = { N(IBV_QPS_, RESET), N(IBV_QPS_, INIT), N(IBV_QPS_, RTR), N(IBV_QPS_, RTS),
	N(IBV_QPS_, SQD), N(IBV_QPS_, SQE), N(IBV_QPS_, ERR), { 0 } };

const struct name migration_names[] = { N(IBV_MIG_, MIGRATED), N(IBV_MIG_, REARM), N(IBV_MIG_, ARMED), { 0 } };

const struct name mtu_names[] = { N(IBV_MTU_, 256), N(IBV_MTU_, 512), N(IBV_MTU_, 1024), N(IBV_MTU_, 2048), N(IBV_MTU_, 4096), { 0 } };

const struct name rate_names[] = { N(IBV_RATE_, MAX), N(IBV_RATE_, 2_5_GBPS), N(IBV_RATE_, 5_GBPS), N(IBV_RATE_, 10_GBPS),
	N(IBV_RATE_, 14_GBPS), N(IBV_RATE_, 20_GBPS), N(IBV_RATE_, 25_GBPS), N(IBV_RATE_, 28_GBPS), N(IBV_RATE_, 30_GBPS),
	N(IBV_RATE_, 40_GBPS), N(IBV_RATE_, 50_GBPS), N(IBV_RATE_, 56_GBPS), N(IBV_RATE_, 60_GBPS), N(IBV_RATE_, 80_GBPS),
	N(IBV_RATE_, 100_GBPS), N(IBV_RATE_, 112_GBPS), N(IBV_RATE_, 120_GBPS), N(IBV_RATE_, 168_GBPS), N(IBV_RATE_, 200_GBPS),
	N(IBV_RATE_, 300_GBPS), N(IBV_RATE_, 400_GBPS), N(IBV_RATE_, 600_GBPS), N(IBV_RATE_, 800_GBPS), N(IBV_RATE_, 1200_GBPS), { 0 } };

const struct name opcode_names[] = { N(IBV_WR_, RDMA_WRITE), N(IBV_WR_, RDMA_WRITE_WITH_IMM), N(IBV_WR_, SEND),
	N(IBV_WR_, SEND_WITH_IMM), N(IBV_WR_, RDMA_READ), N(IBV_WR_, ATOMIC_CMP_AND_SWP), N(IBV_WR_, ATOMIC_FETCH_AND_ADD), { 0 } };

const struct name send_flag_names[] = { N(IBV_SEND_, FENCE), N(IBV_SEND_, SIGNALED), N(IBV_SEND_, SOLICITED),
	N(IBV_SEND_, INLINE), N(IBV_SEND_, IP_CSUM), { 0 } };

const struct name send_op_names[] = { N(IBV_QP_EX_WITH_, RDMA_WRITE), N(IBV_QP_EX_WITH_, RDMA_WRITE_WITH_IMM),
	N(IBV_QP_EX_WITH_, SEND), N(IBV_QP_EX_WITH_, SEND_WITH_IMM), N(IBV_QP_EX_WITH_, RDMA_READ),
	N(IBV_QP_EX_WITH_, ATOMIC_CMP_AND_SWP), N(IBV_QP_EX_WITH_, ATOMIC_FETCH_AND_ADD), { 0 } };

const struct name cq_flag_names[] = { N(IBV_CREATE_CQ_ATTR_, SINGLE_THREADED), N(IBV_CREATE_CQ_ATTR_, IGNORE_OVERRUN), { 0 } };

const struct name wc_field_names[] = { N(IBV_WC_EX_WITH_, BYTE_LEN), N(IBV_WC_EX_WITH_, IMM), N(IBV_WC_EX_WITH_, QP_NUM),
	N(IBV_WC_EX_WITH_, SRC_QP), N(IBV_WC_EX_WITH_, SLID), N(IBV_WC_EX_WITH_, SL), N(IBV_WC_EX_WITH_, DLID_PATH_BITS),
	N(IBV_WC_EX_WITH_, COMPLETION_TIMESTAMP), { 0 } };

const struct name port_state_names[] = { N(IBV_PORT_, DOWN), N(IBV_PORT_, INIT), N(IBV_PORT_, ARMED), N(IBV_PORT_, ACTIVE), { 0 } };

const struct name width_names[] = { { 1, "1X" }, { 16, "2X" }, { 2, "4X" }, { 4, "8X" }, { 8, "12X" }, { 0 } };

const struct name odp_names[] = { N(IBV_ODP_SUPPORT_, SEND), N(IBV_ODP_SUPPORT_, RECV), N(IBV_ODP_SUPPORT_, WRITE),
	N(IBV_ODP_SUPPORT_, READ), N(IBV_ODP_SUPPORT_, ATOMIC), N(IBV_ODP_SUPPORT_, SRQ_RECV),
	{ 2 * IBV_ODP_SUPPORT_SRQ_RECV - 1, "ALL" }, { 0 } };

const struct name open_flag_names[] = { N(O_, CREAT), N(O_, EXCL), { 0 } };

const char *name_of(const struct name *names, uint64_t value)
{
	for (; names->text; names++)
		if (names->value == value)
			return names->text;
	return text("%lu", value);
}

const char *flags_of(const struct name *names, uint64_t flags)
{
	char list[256] = "", *end = list;
	for (; names->text; names++)
		if (flags & names->value) {
			end += sprintf(end, "|%s", names->text);
			flags &= ~names->value;
		}
	if (flags)
		sprintf(end, "|%#lx", flags);
	return *list ? text("%s", list + 1) : "0";
}

const char *ibv_port_state_str(enum ibv_port_state state) { return name_of(port_state_names, state); }

const char *ibv_wc_status_str(enum ibv_wc_status status)
{
	switch (status) {
	case IBV_WC_SUCCESS: return "success";
	case IBV_WC_LOC_LEN_ERR: return "message too long";
	case IBV_WC_WR_FLUSH_ERR: return "flushed";
	case IBV_WC_REM_INV_REQ_ERR: return "invalid for the peer";
	case IBV_WC_REM_ACCESS_ERR: return "access denied by the peer";
	case IBV_WC_RETRY_EXC_ERR: return "retries exhausted";
	default: return "unknown";
	}
}
