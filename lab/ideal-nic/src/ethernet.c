/* Raw packet QPs. Every port of a run is on one switch, and a table in a shared file holds all their flow rules. */
#include "nic.h"
#include <arpa/inet.h>
#include <net/ethernet.h>
#include <signal.h>

enum { MAX_RULES = 4096, CAPTURED_FRAMES = 256, VLAN_TAG = 4, IPV6_HEADER = 40 };

/* What a rule can look at, in network order. IPv4 addresses take the first four bytes. */
union headers {
	struct {
		uint8_t dst_mac[6], src_mac[6];
		uint16_t ether_type, vlan_tag;
		uint8_t src_ip[16], dst_ip[16];
		uint32_t flow_label;
		uint16_t dst_port, src_port;
		uint8_t ip_version, protocol, tos, ttl;
	};
	uint64_t words[8];
};

/* A free slot has QP 0. */
struct rule { uint32_t qp, port; pid_t owner; enum ibv_flow_attr_type type; bool is_group; union headers value, mask; };
struct table { atomic_flag lock; _Atomic uint32_t changes; uint32_t used; struct rule rules[MAX_RULES]; };
struct flow { struct ibv_flow verbs; struct rule *rule; };

/* One sender's copy of the other ports' rules. */
struct steering { uint32_t changes, count, captured; struct rule rules[MAX_RULES]; };

static struct table *table;

static void map_table(void)
{
	if (!(table = map_common("flows", sizeof *table)))
		perror("ideal-nic: cannot map the flow rules"), abort();
}

void start_steering(struct qp *qp)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	pthread_once(&once, map_table);
	qp->steering = calloc(1, sizeof *qp->steering);
}

static struct rule *add_rule(const struct qp *qp, struct rule rule)
{
	rule.qp = qp->verbs.qp_num, rule.port = qp->port->number, rule.owner = getpid();
	lock(&table->lock);
	struct rule *slot = table->rules;
	while (slot < table->rules + table->used && slot->qp)
		slot++;
	if (slot == table->rules + MAX_RULES)
		return unlock(&table->lock), NULL;
	table->used += slot == table->rules + table->used;
	*slot = rule;
	table->changes++;
	return unlock(&table->lock), slot;
}

static void remove_rule(struct rule *rule)
{
	lock(&table->lock);
	rule->qp = 0;
	table->changes++;
	unlock(&table->lock);
}

/* Adds one specification to a rule. Returns false for an unknown one, or one of the wrong size. */
static bool read_spec(const struct ibv_flow_spec *spec, struct rule *rule)
{
#define TAKE(to, layer, from) memcpy(&rule->value.to, &spec->layer.val.from, sizeof spec->layer.val.from), \
			      memcpy(&rule->mask.to, &spec->layer.mask.from, sizeof spec->layer.mask.from)
	switch (spec->hdr.type) {
	case IBV_FLOW_SPEC_ETH:
		TAKE(dst_mac, eth, dst_mac), TAKE(src_mac, eth, src_mac), TAKE(ether_type, eth, ether_type), TAKE(vlan_tag, eth, vlan_tag);
		return spec->hdr.size == sizeof spec->eth;
	case IBV_FLOW_SPEC_IPV4_EXT:
		TAKE(protocol, ipv4_ext, proto), TAKE(tos, ipv4_ext, tos), TAKE(ttl, ipv4_ext, ttl);
		/* fall through */
	case IBV_FLOW_SPEC_IPV4:
		if (spec->hdr.type == IBV_FLOW_SPEC_IPV4)
			TAKE(src_ip, ipv4, src_ip), TAKE(dst_ip, ipv4, dst_ip);
		else
			TAKE(src_ip, ipv4_ext, src_ip), TAKE(dst_ip, ipv4_ext, dst_ip);
		rule->value.ip_version = 4, rule->mask.ip_version = 0xff;
		return spec->hdr.size == (spec->hdr.type == IBV_FLOW_SPEC_IPV4 ? sizeof spec->ipv4 : sizeof spec->ipv4_ext);
	case IBV_FLOW_SPEC_IPV6:
		TAKE(src_ip, ipv6, src_ip), TAKE(dst_ip, ipv6, dst_ip), TAKE(flow_label, ipv6, flow_label);
		TAKE(protocol, ipv6, next_hdr), TAKE(tos, ipv6, traffic_class), TAKE(ttl, ipv6, hop_limit);
		rule->value.ip_version = 6, rule->mask.ip_version = 0xff;
		return spec->hdr.size == sizeof spec->ipv6;
	case IBV_FLOW_SPEC_TCP:
	case IBV_FLOW_SPEC_UDP:
		TAKE(dst_port, tcp_udp, dst_port), TAKE(src_port, tcp_udp, src_port);
		rule->value.protocol = spec->hdr.type == IBV_FLOW_SPEC_TCP ? IPPROTO_TCP : IPPROTO_UDP, rule->mask.protocol = 0xff;
		return spec->hdr.size == sizeof spec->tcp_udp;
	default:
		return false;
	}
#undef TAKE
}

static const char *describe_field(const char *name, const void *value, const void *mask, size_t size)
{
	bool any = false, all = true;
	for (size_t i = 0; i < size; i++)
		any |= ((const uint8_t *)mask)[i], all &= ((const uint8_t *)mask)[i] == 0xff;
	return !any ? "" : text(" %s=%s%s%s", name, hex(value, size), all ? "" : "/", all ? "" : hex(mask, size));
}

static const char *describe_rule(const struct rule *r)
{
	char line[512] = "", *end = line;
	size_t address = r->value.ip_version == 4 ? 4 : 16;
#define SHOW(field, size) end = stpcpy(end, describe_field(#field, &r->value.field, &r->mask.field, size))
	SHOW(dst_mac, 6), SHOW(src_mac, 6), SHOW(ether_type, 2), SHOW(vlan_tag, 2), SHOW(ip_version, 1), SHOW(dst_ip, address);
	SHOW(src_ip, address), SHOW(tos, 1), SHOW(ttl, 1), SHOW(flow_label, 4), SHOW(protocol, 1), SHOW(dst_port, 2), SHOW(src_port, 2);
#undef SHOW
	return text("%s", line);
}

struct ibv_flow *create_flow(struct ibv_qp *qp, struct ibv_flow_attr *attr)
{
	static const struct name types[] = { { IBV_FLOW_ATTR_NORMAL, "NORMAL" }, { IBV_FLOW_ATTR_ALL_DEFAULT, "ALL_DEFAULT" },
		{ IBV_FLOW_ATTR_MC_DEFAULT, "MC_DEFAULT" }, { IBV_FLOW_ATTR_SNIFFER, "SNIFFER" }, { 0 } };
	struct rule rule = { .type = attr->type }, *added = NULL;
	struct flow *flow = NULL;
	bool valid = qp->qp_type == IBV_QPT_RAW_PACKET && attr->port == ((struct qp *)qp)->attr.port_num && !attr->comp_mask;
	const char *at = (const char *)(attr + 1);
	for (int i = 0; valid && i < attr->num_of_specs; i++, at += ((const struct ibv_flow_spec *)at)->hdr.size)
		valid = read_spec((const struct ibv_flow_spec *)at, &rule);
	int error = injected("create_flow") ?: !valid ? EINVAL : attr->flags || attr->type == IBV_FLOW_ATTR_MC_DEFAULT ? EOPNOTSUPP :
		(added = add_rule((struct qp *)qp, rule)) ? 0 : ENOMEM;
	if (!error) {
		flow = malloc(sizeof *flow);
		*flow = (struct flow){ { .context = qp->context, .handle = track(FLOW, flow) }, added };
	}
	record(error, "create_flow flow=%u qp=%u type=%s port=%u priority=%u specs=%u%s", index_of(FLOW, flow), qp->handle,
	       name_of(types, attr->type), attr->port, attr->priority, attr->num_of_specs, describe_rule(&rule));
	return (struct ibv_flow *)flow;
}

int destroy_flow(struct ibv_flow *flow)
{
	int error = release("destroy_flow", FLOW, flow, 0);
	return error ?: (remove_rule(((struct flow *)flow)->rule), free(flow), 0);
}

/* A raw QP's group is the MAC address in the last six bytes of the GID. */
int change_mac_group(struct qp *qp, const union ibv_gid *gid, bool join)
{
	struct rule group = { .is_group = true };
	memcpy(group.value.dst_mac, gid->raw + 10, ETH_ALEN);
	memset(group.mask.dst_mac, 0xff, ETH_ALEN);
	for (struct rule *r = table->rules; r < table->rules + table->used; r++)
		if (r->qp == qp->verbs.qp_num && r->is_group && !memcmp(&r->value, &group.value, sizeof r->value))
			return join ? 0 : (remove_rule(r), 0);
	return !join ? EINVAL : add_rule(qp, group) ? 0 : ENOMEM;
}

int modify_qp_rate_limit(struct ibv_qp *verbs, struct ibv_qp_rate_limit_attr *attr)
{
	return record_call("modify_qp_rate_limit", verbs->qp_type == IBV_QPT_RAW_PACKET && verbs->state == IBV_QPS_RTS ? 0 : EINVAL,
			   " qp=%u rate_limit=%u max_burst_sz=%u typical_pkt_sz=%u", verbs->handle, attr->rate_limit, attr->max_burst_sz,
			   attr->typical_pkt_sz) ?: (((struct qp *)verbs)->attr.rate_limit = attr->rate_limit, 0);
}

static union headers parse(const uint8_t *frame, uint32_t length)
{
	union headers h = { .words = { 0 } };
	const uint8_t *end = frame + length, *ip = frame + ETH_HLEN, *ports = end;
	memcpy(h.words, frame, ETH_HLEN);
	if (h.ether_type == htons(ETHERTYPE_VLAN) && ip + VLAN_TAG <= end)
		memcpy(&h.vlan_tag, ip, 2), memcpy(&h.ether_type, ip + 2, 2), ip += VLAN_TAG;
	if (h.ether_type == htons(ETHERTYPE_IP) && ip + 20 <= end) {
		h.ip_version = 4, h.tos = ip[1], h.ttl = ip[8], h.protocol = ip[9];
		memcpy(h.src_ip, ip + 12, 4), memcpy(h.dst_ip, ip + 16, 4);
		ports = ip + 4 * (ip[0] & 15);
	} else if (h.ether_type == htons(ETHERTYPE_IPV6) && ip + IPV6_HEADER <= end) {
		h.ip_version = 6, h.tos = ip[0] << 4 | ip[1] >> 4, h.protocol = ip[6], h.ttl = ip[7];
		h.flow_label = htonl((ip[1] & 15) << 16 | ip[2] << 8 | ip[3]);
		memcpy(h.src_ip, ip + 8, 16), memcpy(h.dst_ip, ip + 24, 16);
		ports = ip + IPV6_HEADER;
	}
	if (ports + 4 <= end)
		memcpy(&h.src_port, ports, 2), memcpy(&h.dst_port, ports + 2, 2);
	return h;
}

static bool matches(const struct rule *rule, const union headers *h)
{
	uint64_t differences = 0;
	for (size_t i = 0; i < COUNT(h->words); i++)
		differences |= (h->words[i] ^ rule->value.words[i]) & rule->mask.words[i];
	return !differences;
}

/* A process that was killed leaves its rules behind, and nobody would take its frames. */
static void copy_rules(struct qp *qp)
{
	struct steering *s = qp->steering;
	lock(&table->lock);
	s->changes = table->changes, s->count = 0;
	for (const struct rule *r = table->rules; r < table->rules + table->used; r++)
		if (r->qp && r->port != qp->port->number && !kill(r->owner, 0))
			s->rules[s->count++] = *r;
	unlock(&table->lock);
}

static bool is_steered(const struct steering *s, uint32_t port, const union headers *h)
{
	for (const struct rule *r = s->rules; r < s->rules + s->count; r++)
		if (r->port == port && r->type == IBV_FLOW_ATTR_NORMAL && matches(r, h))
			return true;
	return false;
}

/* The classic pcap format, with nanosecond stamps, for an Ethernet link. */
static void capture(const uint8_t *frame, uint32_t length)
{
	uint64_t now = now_ns();
	uint32_t file[] = { 0xa1b23c4d, 2 | 4 << 16, 0, 0, 1 << 16, 1 }, packet[] = { now / 1000000000, now % 1000000000, length, length };
	struct iovec parts[] = { { file, lseek(model.capture_fd, 0, SEEK_END) ? 0 : sizeof file }, { packet, sizeof packet }, { (void *)frame, length } };
	if (writev(model.capture_fd, parts, COUNT(parts)) < 0)
		perror("ideal-nic: cannot write the capture"), abort();
}

/* Each rule that takes a frame gets a copy of it. */
int send_frame(struct qp *qp, const struct ibv_send_wr *wr, uint32_t length, uint64_t due)
{
	struct steering *s = qp->steering;
	const uint8_t *frame = local_bytes(wr);
	if (length < ETH_HLEN || !frame)
		return EINVAL;
	if (model.capture_fd && s->captured < CAPTURED_FRAMES)
		capture(frame, length), s->captured++;
	if (s->changes != table->changes)
		copy_rules(qp);
	union headers h = parse(frame, length);
	for (const struct rule *r = s->rules; r < s->rules + s->count; r++)
		if (r->type == IBV_FLOW_ATTR_ALL_DEFAULT ? !is_steered(s, r->port, &h) : matches(r, &h))
			send_datagram(qp, r->qp, wr, length, due);
	return 0;
}
