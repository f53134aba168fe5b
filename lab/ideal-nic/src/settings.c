/* Reads the environment once, when the library loads. */
#include "nic.h"

struct model model;

/* A mistyped setting would let a test pass without the fault or identity that it asked for. */
static _Noreturn void reject(const char *name)
{
	fprintf(stderr, "ideal-nic: cannot use %s=%s\n", name, getenv(name));
	_exit(2);
}

static const char *setting(const char *name) { return getenv(name) && *getenv(name) ? getenv(name) : NULL; }

/* Splits a setting, or else its default, into at most `room` words. */
static int split(const char *name, const char *fallback, const char *separator, char **words, int room)
{
	const char *value = setting(name) ?: fallback;
	int count = 0;
	for (char *rest = value ? strdup(value) : NULL; rest; words[count++] = strsep(&rest, separator))
		if (count == room)
			reject(name);
	return count;
}

static double to_number(const char *name, const char *word, double least, double most)
{
	char *end;
	double value = strtod(word, &end);
	if (end == word || *end || !(value >= least && value <= most))
		reject(name);
	return value;
}

static double number(const char *name, double fallback, double least, double most)
{
	return setting(name) ? to_number(name, setting(name), least, most) : fallback;
}

static uint64_t to_value(const char *name, const char *word, const struct name *names)
{
	for (; names->text; names++)
		if (!strcasecmp(word, names->text))
			return names->value;
	reject(name);
}

/* One word covers every port. */
static uint64_t of_port(const char *name, const char *fallback, const struct name *names, int port)
{
	char *words[MAX_PORTS];
	int count = split(name, fallback, ",", words, MAX_PORTS);
	return to_value(name, words[port < count ? port : 0], names);
}

static void read_gids(void)
{
	static const struct name forms[] = { { GID_LINK_LOCAL, "link" }, { GID_IPV6, "ipv6" }, { GID_IPV4, "ipv4" }, { 0 } };
	static const struct name types[] = { { IBV_GID_TYPE_ROCE_V1, "v1" }, { IBV_GID_TYPE_ROCE_V2, "v2" }, { 0 } };
	const char *name = "IDEAL_NIC_GIDS";
	char *words[MAX_GIDS];
	if (model.adapter.link != ROCE) {
		if (setting(name))
			reject(name);
		model.gid_count = 1;
		model.gids[0].form = model.adapter.link == IWARP ? GID_MAC : GID_LINK_LOCAL;
		return;
	}
	model.gid_count = split(name, "v1:link,v2:link,-,-,v1:ipv6,v2:ipv6,-,-,v1:ipv4,v2:ipv4,-,-", ",", words, MAX_GIDS);
	for (int i = 0; i < model.gid_count; i++)
		if (strcmp(words[i], "-")) {
			model.gids[i].type = to_value(name, strsep(&words[i], ":"), types);
			model.gids[i].form = to_value(name, words[i] ?: "", forms);
		}
}

static void read_identity(void)
{
	static const struct name links[] = { { INFINIBAND, "ib" }, { INFINIBAND_GRH, "ib-grh" }, { ROCE, "roce" }, { IWARP, "iwarp" }, { 0 } };
	char *words[MAX_PKEYS];
	model.adapter.link = to_value("IDEAL_NIC_LINK", setting("IDEAL_NIC_LINK") ?: "ib", links);
	model.adapter.speed = number("IDEAL_NIC_ACTIVE_SPEED", 0, 0, 255) ?: 128 /* NDR */;
	model.adapter.vendor_id = number("IDEAL_NIC_VENDOR_ID", 0, 0, UINT32_MAX);
	model.adapter.part_id = number("IDEAL_NIC_PART_ID", 0, 0, UINT32_MAX);
	model.max_inline = number("IDEAL_NIC_MAX_INLINE", 256, 0, PAGE);
	model.clamp_inline = number("IDEAL_NIC_CLAMP_INLINE", 0, 0, 1);
	model.vectors = number("IDEAL_NIC_COMP_VECTORS", 1, 1, 4096);
	model.adapter.max_qp_wr = MAX_DEPTH;
	model.adapter.max_rd_atomic = 16;
	model.adapter.atomics = true;
	model.adapter.sm_lid = 1;
	strcpy(model.adapter.firmware, "1.0");
	model.described = number("IDEAL_NIC_SYSFS", 0, 0, 1);
	model.ports = number("IDEAL_NIC_PORTS", 1, 1, model.described ? 1 : MAX_PORTS);
	for (int i = 0; i < model.ports; i++) {
		model.adapter.port[i].state = of_port("IDEAL_NIC_PORT_STATE", "ACTIVE", port_state_names, i);
		model.adapter.port[i].width = of_port("IDEAL_NIC_WIDTH", "4X", width_names, i);
		model.adapter.port[i].mtu = of_port("IDEAL_NIC_MTU", "4096", mtu_names, i);
		model.adapter.port[i].physical_state = model.adapter.port[i].state == IBV_PORT_DOWN ? 2 /* Polling */ : 5 /* LinkUp */;
	}
	model.pkey_count = split("IDEAL_NIC_PKEYS", "0xffff", ",", words, MAX_PKEYS);
	for (int i = 0; i < model.pkey_count; i++)
		model.pkeys[i] = to_number("IDEAL_NIC_PKEYS", words[i], 0, 0xffff);
	for (int i = split("IDEAL_NIC_ODP", NULL, ",", words, COUNT(words)); i--;)
		model.odp |= to_value("IDEAL_NIC_ODP", words[i], odp_names);
	read_gids();
}

/* Faults are two or three words with colons between. */
static int fault(const char *name, char **words, int room)
{
	int count = split(name, NULL, ":", words, room);
	if (count == 1)
		reject(name);
	return count;
}

static int to_errno(const char *name, const char *word)
{
	for (int error = 1; error < 256; error++)
		if (!strcmp(word, strerrorname_np(error) ?: "-"))
			return error;
	return to_number(name, word, 1, 4095);
}

static const char *to_verb(const char *name, const char *word)
{
	static const char *const verbs[] = { "fork_init", "get_device_list", "open_device", "close_device", "query_device",
		"query_port", "query_gid", "query_gid_table", "query_pkey", "get_pkey_index", "alloc_pd", "dealloc_pd", "alloc_td",
		"dealloc_td", "alloc_parent_domain", "open_xrcd", "close_xrcd", "reg_mr", "reg_dmabuf_mr", "alloc_null_mr",
		"dereg_mr", "create_flow", "destroy_flow", "modify_qp_rate_limit",
		"create_comp_channel", "destroy_comp_channel", "create_cq", "destroy_cq", "req_notify_cq", "get_cq_event", "poll_cq",
		"create_srq", "query_srq", "get_srq_num", "destroy_srq", "create_qp", "modify_qp", "query_qp", "destroy_qp",
		"create_ah", "destroy_ah", "attach_mcast", "detach_mcast", "post_send", "post_recv", "post_srq_recv" };
	for (size_t i = 0; i < COUNT(verbs); i++)
		if (!strcmp(word + (strncmp(word, "ibv_", 4) ? 0 : 4), verbs[i]))
			return verbs[i];
	reject(name);
}

static void read_faults(void)
{
	const char *name;
	char *words[3];
	int count;
	model.fail_after = number("IDEAL_NIC_FAIL_AFTER", 0, 0, 1e18) ?: 1e18;
	model.adapter.read_slowdown = number("IDEAL_NIC_READ_SLOWDOWN", 1, 1, 1e6);
	model.adapter.send_slowdown = number("IDEAL_NIC_SEND_SLOWDOWN", 1, 1, 1e6);
	model.drop_every = number("IDEAL_NIC_DROP_EVERY", 0, 0, 1e18);
	if ((count = fault(name = "IDEAL_NIC_FLIP", words, 3))) {
		if (!model.copy_up_to)
			fputs("ideal-nic: flipping a byte needs IDEAL_NIC_COPY_UP_TO\n", stderr), reject(name);
		model.flip.request = to_number(name, words[0], 1, 1e18);
		model.flip.offset = to_number(name, words[1], 0, INT32_MAX);
		model.flip.qp = count > 2 ? to_number(name, words[2], 1, INT32_MAX) : 0;
	}
	if (fault(name = "IDEAL_NIC_STALL", words, 2)) {
		model.adapter.stall_after_ns = to_number(name, words[0], 0, 1e9) * 1e6;
		model.adapter.stall_ns = to_number(name, words[1], 0, 1e9) * 1e6;
	}
	if ((count = fault(name = "IDEAL_NIC_FAIL_VERB", words, 3))) {
		model.failing.name = to_verb(name, words[0]);
		model.failing.error = to_errno(name, words[1]);
		model.failing.call = count > 2 ? to_number(name, words[2], 1, 1e18) : 0;
	}
}

static int output_file(const char *name)
{
	int fd = setting(name) ? open(setting(name), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666) : 0;
	if (fd < 0)
		perror(setting(name)), reject(name);
	return fd;
}

__attribute__((constructor)) static void read_model(void)
{
	double gbps = number("IDEAL_NIC_GBPS", 0, 0, 1e9);
	model.adapter.ns_per_byte = gbps ? 8 / gbps : 0;
	model.gpu_slowdown = (gbps ?: 1) / number("IDEAL_NIC_GPU_GBPS", gbps ?: 1, 1e-3, gbps);
	model.peer_memory = number("IDEAL_NIC_PEER_MEMORY", 1, 0, 1);
	model.latency_ns = number("IDEAL_NIC_LATENCY_NS", 0, 0, 1e15);
	model.copy_up_to = number("IDEAL_NIC_COPY_UP_TO", 0, 0, 1e18);
	model.leaks = number("IDEAL_NIC_LEAKS", 0, 0, 1);
	model.memlock_bytes = 1024 * (uint64_t)number("IDEAL_NIC_MEMLOCK_KIB", 1e15, 0, 1e15);
	model.report_pinned = number("IDEAL_NIC_PINNED", 0, 0, 1);
	model.dir = setting("IDEAL_NIC_DIR") ?: "/dev/shm";
	read_identity();
	read_faults();
	model.paced = gbps || model.described || model.latency_ns || model.adapter.stall_ns;
	model.record_fd = output_file("IDEAL_NIC_RECORD");
	model.capture_fd = output_file("IDEAL_NIC_CAPTURE");
}
