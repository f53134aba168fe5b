/* Writes the record. Whatever differs between two runs of one program is left out, or named by what it refers to. */
#include "nic.h"
#include <stdarg.h>

enum { LINE = 1024 };

/* One write a line, so that threads and processes can share a file, and a killed process loses nothing. */
void write_line(int error, const char *format, ...)
{
	char line[LINE + 64];
	va_list arguments;
	va_start(arguments, format);
	vsnprintf(line, LINE, format, arguments);
	va_end(arguments);
	char *end = line + strlen(line);
	if (error)
		end += sprintf(end, " error=%s", strerrorname_np(error) ?: text("%d", error));
	*end++ = '\n';
	if (write(model.record_fd, line, end - line) != end - line)
		perror("ideal-nic: cannot write the record"), abort();
}

/* The result lasts long enough to build one line. */
const char *text(const char *format, ...)
{
	static _Thread_local char slots[64][LINE];
	static _Thread_local unsigned next;
	char *slot = slots[next++ % COUNT(slots)];
	va_list arguments;
	va_start(arguments, format);
	vsnprintf(slot, LINE, format, arguments);
	va_end(arguments);
	return slot;
}

const char *hex(const void *bytes, size_t size)
{
	char digits[LINE] = "";
	for (size_t i = 0; i < size; i++)
		sprintf(digits + 2 * i, "%02x", ((const uint8_t *)bytes)[i]);
	return text("%s", digits);
}

/* The creation index that a QP or an SRQ has in the process that owns it. */
const char *peer_index(uint32_t number)
{
	uint32_t index;
	if (number == MULTICAST_QPN)
		return "multicast";
	return read_numbered("qp", number, offsetof(struct inbox, index), &index, sizeof index) ? text("%u", index) : "unknown";
}

/* A port's address depends on which process started first, so only its form is given. A group's is the program's choice. */
const char *describe_gid(const union ibv_gid *gid)
{
	if (gid->raw[0] == 0xff)
		return text("%016lx%016lx", be64toh(gid->global.subnet_prefix), be64toh(gid->global.interface_id));
	if (!gid->global.subnet_prefix && !gid->global.interface_id)
		return "0";
	return is_ipv4(gid) ? "ipv4" : gid->raw[0] == 0xfe ? "link" : "ipv6";
}

const char *describe_address(const struct ibv_ah_attr *a)
{
	char byte;
	const char *grh = !a->is_global ? "" : text(" dgid=%s sgid_index=%u hop_limit=%u traffic_class=%u flow_label=%u",
		describe_gid(&a->grh.dgid), a->grh.sgid_index, a->grh.hop_limit, a->grh.traffic_class, a->grh.flow_label);
	return text(" dlid=%s sl=%u src_path_bits=%u static_rate=%s ah_port=%u is_global=%u%s",
		    read_numbered("port", a->dlid, 0, &byte, 1) ? "peer" : text("%u", a->dlid), a->sl, a->src_path_bits,
		    name_of(rate_names, a->static_rate), a->port_num, a->is_global, grh);
}

const char *describe_qp_attr(const struct ibv_qp_attr *a, int mask)
{
	char line[LINE] = "", *end = line;
#define SHOW(bit, ...) if (mask & IBV_QP_##bit) end += sprintf(end, __VA_ARGS__)
	SHOW(STATE, " state=%s", name_of(qp_state_names, a->qp_state));
	SHOW(CUR_STATE, " cur_state=%s", name_of(qp_state_names, a->cur_qp_state));
	SHOW(EN_SQD_ASYNC_NOTIFY, " en_sqd_async_notify=%u", a->en_sqd_async_notify);
	SHOW(ACCESS_FLAGS, " access=%s", flags_of(access_names, a->qp_access_flags));
	SHOW(PKEY_INDEX, " pkey_index=%u", a->pkey_index);
	SHOW(PORT, " port=%u", a->port_num);
	SHOW(QKEY, " qkey=%#x", a->qkey);
	SHOW(AV, "%s", describe_address(&a->ah_attr));
	SHOW(PATH_MTU, " path_mtu=%s", name_of(mtu_names, a->path_mtu));
	SHOW(TIMEOUT, " timeout=%u", a->timeout);
	SHOW(RETRY_CNT, " retry_cnt=%u", a->retry_cnt);
	SHOW(RNR_RETRY, " rnr_retry=%u", a->rnr_retry);
	SHOW(RQ_PSN, " rq_psn=set");
	SHOW(MAX_QP_RD_ATOMIC, " max_rd_atomic=%u", a->max_rd_atomic);
	SHOW(ALT_PATH, " alt_port=%u alt_pkey_index=%u alt_timeout=%u", a->alt_port_num, a->alt_pkey_index, a->alt_timeout);
	SHOW(MIN_RNR_TIMER, " min_rnr_timer=%u", a->min_rnr_timer);
	SHOW(SQ_PSN, " sq_psn=set");
	SHOW(MAX_DEST_RD_ATOMIC, " max_dest_rd_atomic=%u", a->max_dest_rd_atomic);
	SHOW(PATH_MIG_STATE, " path_mig_state=%s", name_of(migration_names, a->path_mig_state));
	SHOW(CAP, " max_send_wr=%u max_recv_wr=%u", a->cap.max_send_wr, a->cap.max_recv_wr);
	SHOW(DEST_QPN, " dest_qp=%s", peer_index(a->dest_qp_num));
	SHOW(RATE_LIMIT, " rate_limit=%u", a->rate_limit);
#undef SHOW
	return text("%s", line);
}
