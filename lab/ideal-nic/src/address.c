/* Address handles, the headers of datagrams, and multicast membership. */
#include "nic.h"
#include <netinet/ip.h>

/* RoCE v2 over IPv4 leaves its 20-byte header at the end of the GRH's space. */
static struct iphdr *ipv4_header(struct ibv_grh *grh) { return (struct iphdr *)(grh + 1) - 1; }

int check_address(struct ibv_context *context, const struct ibv_ah_attr *attr)
{
	enum link_layer link = adapter_of(context->device)->link;
	struct ibv_gid_entry source;
	if (!is_port(attr->port_num))
		return EINVAL;
	if (!attr->is_global)
		return link == ROCE || link == INFINIBAND_GRH ? EINVAL : 0;
	return gid_at(context->device, attr->port_num, attr->grh.sgid_index, &source);
}

static struct envelope envelope_for(struct ibv_context *context, const struct ibv_ah_attr *attr)
{
	const struct ibv_global_route *route = &attr->grh;
	struct envelope e = { .lid = lid_of(context->device, attr->port_num), .sl = attr->sl, .global = attr->is_global };
	struct ibv_gid_entry source;
	if (!e.global || gid_at(context->device, attr->port_num, route->sgid_index, &source))
		return e;
	bool udp = source.gid_type == IBV_GID_TYPE_ROCE_V2;
	if (udp && is_ipv4(&source.gid)) {
		struct iphdr ip = { .version = 4, .ihl = 5, .tos = route->traffic_class, .ttl = route->hop_limit, .protocol = IPPROTO_UDP };
		memcpy(&ip.saddr, source.gid.raw + 12, 4);
		memcpy(&ip.daddr, route->dgid.raw + 12, 4);
		memcpy(ipv4_header(&e.grh), &ip, sizeof ip);
	} else {
		e.grh = (struct ibv_grh){ .version_tclass_flow = htobe32(6 << 28 | route->traffic_class << 20 | (route->flow_label & 0xfffff)),
			.next_hdr = udp ? IPPROTO_UDP : 0x1b /* InfiniBand transport */, .hop_limit = route->hop_limit,
			.sgid = source.gid, .dgid = route->dgid };
	}
	return e;
}

void address_datagram(struct envelope *envelope, const struct qp *qp, const struct ibv_send_wr *wr, uint32_t length)
{
	enum { TRANSPORT_HEADERS = 12 + 8, CRC = 4, UDP_HEADER = 8 };
	uint32_t packet = TRANSPORT_HEADERS + (has_immediate(wr->opcode) ? 4 : 0) + ((length + 3) & -4) + CRC, sum = 0;
	*envelope = ((const struct ah *)wr->wr.ud.ah)->envelope;
	envelope->qp_num = qp->verbs.qp_num;
	if (envelope->grh.version_tclass_flow) {
		envelope->grh.paylen = htobe16(packet + (envelope->grh.next_hdr == IPPROTO_UDP ? UDP_HEADER : 0));
	} else if (envelope->global) {
		union { struct iphdr ip; uint16_t words[10]; } header;
		memcpy(&header, ipv4_header(&envelope->grh), sizeof header);
		header.ip.tot_len = htobe16(sizeof header + UDP_HEADER + packet);
		for (size_t i = 0; i < COUNT(header.words); i++)
			sum += header.words[i];
		header.ip.check = 0xffff - sum % 0xffff;
		memcpy(ipv4_header(&envelope->grh), &header, sizeof header);
	}
}

struct ibv_ah *ibv_create_ah(struct ibv_pd *pd, struct ibv_ah_attr *attr)
{
	struct ah *ah = NULL;
	int error = injected("create_ah") ?: check_address(pd->context, attr);
	if (!error) {
		ah = malloc(sizeof *ah);
		*ah = (struct ah){ .verbs = { pd->context, pd, track(AH, ah) }, .envelope = envelope_for(pd->context, attr),
			.group = attr->is_global && attr->grh.dgid.raw[0] == 0xff ? map_group(&attr->grh.dgid) : NULL };
	}
	record(error, "create_ah ah=%u pd=%u%s", index_of(AH, ah), pd->handle, describe_address(attr));
	return (struct ibv_ah *)ah;
}

static union ibv_gid mapped_ipv4(__be32 address) { return (union ibv_gid){ .global = { 0, htobe64(0xffffull << 32 | be32toh(address)) } }; }

int ibv_init_ah_from_wc(struct ibv_context *context, uint8_t port, struct ibv_wc *wc, struct ibv_grh *grh, struct ibv_ah_attr *attr)
{
	*attr = (struct ibv_ah_attr){ .dlid = wc->slid, .sl = wc->sl, .port_num = port, .is_global = !!(wc->wc_flags & IBV_WC_GRH) };
	if (!attr->is_global)
		return 0;
	uint32_t word = be32toh(grh->version_tclass_flow);
	union ibv_gid own = grh->dgid;
	bool udp = grh->next_hdr == IPPROTO_UDP;
	attr->grh = (struct ibv_global_route){ .dgid = grh->sgid, .flow_label = word & 0xfffff, .hop_limit = grh->hop_limit, .traffic_class = word >> 20 };
	if (word >> 28 != 6) {
		struct iphdr ip;
		memcpy(&ip, ipv4_header(grh), sizeof ip);
		attr->grh = (struct ibv_global_route){ .dgid = mapped_ipv4(ip.saddr), .hop_limit = ip.ttl, .traffic_class = ip.tos };
		own = mapped_ipv4(ip.daddr), udp = true;
	}
	for (struct ibv_gid_entry entry; attr->grh.sgid_index < model.gid_count; attr->grh.sgid_index++)
		if (!gid_at(context->device, port, attr->grh.sgid_index, &entry) && !memcmp(&entry.gid, &own, sizeof own) &&
		    udp == (entry.gid_type == IBV_GID_TYPE_ROCE_V2))
			return 0;
	return errno = ENOENT, -1;
}

struct ibv_ah *ibv_create_ah_from_wc(struct ibv_pd *pd, struct ibv_wc *wc, struct ibv_grh *grh, uint8_t port)
{
	struct ibv_ah_attr attr;
	return ibv_init_ah_from_wc(pd->context, port, wc, grh, &attr) ? NULL : ibv_create_ah(pd, &attr);
}

int ibv_destroy_ah(struct ibv_ah *verbs)
{
	struct ah *ah = (struct ah *)verbs;
	int error = release("destroy_ah", AH, ah, 0);
	if (error)
		return error;
	if (ah->group)
		munmap(ah->group, sizeof *ah->group);
	return free(ah), 0;
}

static bool replace_member(struct group *group, uint32_t old, uint32_t new)
{
	for (int i = 0; i < MAX_MEMBERS; i++)
		if (atomic_compare_exchange_strong(&group->members[i], &(uint32_t){ old }, new))
			return true;
	return false;
}

/* A QP that attaches twice still gets one copy of each message. */
static int change_membership(const char *verb, struct ibv_qp *qp, const union ibv_gid *gid, uint16_t lid, bool join)
{
	struct group *group = NULL;
	bool raw = qp->qp_type == IBV_QPT_RAW_PACKET;
	int error = injected(verb) ?: raw ? change_mac_group((struct qp *)qp, gid, join) :
		qp->qp_type != IBV_QPT_UD || gid->raw[0] != 0xff ? EINVAL : (group = map_group(gid)) ? 0 : errno;
	if (group) {
		if (!replace_member(group, qp->qp_num, join ? qp->qp_num : 0))
			error = !join ? EINVAL : replace_member(group, 0, qp->qp_num) ? 0 : ENOMEM;
		munmap(group, sizeof *group);
	}
	return record(error, "%s qp=%u gid=%s lid=%#x", verb, qp->handle, raw ? hex(gid, sizeof *gid) : describe_gid(gid), lid);
}

int ibv_attach_mcast(struct ibv_qp *qp, const union ibv_gid *gid, uint16_t lid) { return change_membership("attach_mcast", qp, gid, lid, true); }
int ibv_detach_mcast(struct ibv_qp *qp, const union ibv_gid *gid, uint16_t lid) { return change_membership("detach_mcast", qp, gid, lid, false); }
