/* The devices of a described host. ../../on-host writes them to /sys, and puts what no host can see in each one's rig folder. */
#include "nic.h"
#include <arpa/inet.h>
#include <dirent.h>

enum { MELLANOX_PCI = 0x15b3, MELLANOX_OUI = 0x2c9 };

static const char *path_of(const char *device, const char *file) { return text("/sys/class/infiniband/%s/%s", device, file); }

/* The first line of a file in the device's folder, or "". */
static const char *fact(const char *device, const char *file)
{
	char line[256] = "";
	FILE *stream = fopen(path_of(device, file), "r");
	if (stream) {
		if (!fgets(line, sizeof line, stream))
			*line = 0;
		fclose(stream);
	}
	return text("%.*s", (int)strcspn(line, "\n"), line);
}

static double number(const char *device, const char *file) { return strtod(fact(device, file), NULL); }

static __be64 guid(const char *device, const char *file)
{
	uint64_t part[4] = { 0 };
	sscanf(fact(device, file), "%lx:%lx:%lx:%lx", part, part + 1, part + 2, part + 3);
	return htobe64(part[0] << 48 | part[1] << 32 | part[2] << 16 | part[3]);
}

static void read_rate(const char *device, struct adapter *adapter)
{
	static const char *const speeds[] = { "SDR", "DDR", "QDR", "FDR10", "FDR", "EDR", "HDR", "NDR", "XDR" };
	char width[8] = "", speed[8] = "";
	sscanf(fact(device, "ports/1/rate"), "%*f Gb/sec (%7s %7[A-Z0-9]", width, speed);
	for (const struct name *name = width_names; name->text; name++)
		if (!strcmp(width, name->text))
			adapter->port[0].width = name->value;
	for (size_t i = 0; i < COUNT(speeds); i++)
		if (!strcmp(speed, speeds[i]))
			adapter->speed = 1 << i;
}

/* One limit a line: its name, Gb/s out, Gb/s in, and its scope. */
static void read_limits(const char *device, struct cable *cable)
{
	FILE *stream = fopen(path_of(device, "rig/limits"), "r");
	char scope[8];
	double out, in;
	for (struct limit *limit = cable->limits; stream && limit < cable->limits + MAX_LIMITS &&
	     fscanf(stream, "%39s %lf %lf %7s", limit->name, &out, &in, scope) == 4; limit++, cable->limit_count++) {
		limit->ns_per_byte[OUT] = 8 / out, limit->ns_per_byte[IN] = 8 / in;
		limit->memories = !strcmp(scope, "host") ? HOST_MEMORY : !strcmp(scope, "gpu") ? GPU_MEMORY : HOST_MEMORY | GPU_MEMORY;
		limit->member = strcmp(scope, "member") ? 0 : ++cable->members;
	}
	if (stream)
		fclose(stream);
}

/* Starts from the process's settings, so those that the description does not replace still hold. */
void describe_adapter(const char *device, struct adapter *a)
{
	char layer = *fact(device, "ports/1/link_layer");
	uint32_t vendor = number(device, "device/vendor");
	a->described = true;
	a->link = number(device, "node_type") == IBV_NODE_RNIC ? IWARP : layer == 'E' ? ROCE : layer == 'I' ? INFINIBAND : UNSPECIFIED;
	a->vendor_id = vendor == MELLANOX_PCI ? MELLANOX_OUI : vendor;
	a->part_id = number(device, "device/device");
	a->node_guid = guid(device, "node_guid");
	a->system_guid = guid(device, "sys_image_guid");
	snprintf(a->firmware, sizeof a->firmware, "%s", fact(device, "fw_ver"));
	inet_pton(AF_INET6, fact(device, "ports/1/gids/0"), a->gid.raw);
	a->sm_lid = number(device, "ports/1/sm_lid");
	a->port[0].state = number(device, "ports/1/state");
	a->port[0].physical_state = number(device, "ports/1/phys_state");
	a->port[0].mtu = __builtin_ctz(number(device, "rig/mtu")) - 7;
	read_rate(device, a);
	a->max_qp_wr = number(device, "rig/max_qp_wr");
	a->max_rd_atomic = number(device, "rig/max_rd_atomic");
	a->atomics = number(device, "rig/atomics");
	a->ns_per_byte = 8 / number(device, "rig/gbps");
	a->read_slowdown = number(device, "rig/read_slowdown") ?: a->read_slowdown;
	a->send_slowdown = number(device, "rig/send_slowdown") ?: a->send_slowdown;
	if (number(device, "rig/stall_for_ms"))
		a->stall_after_ns = number(device, "rig/stall_after_ms") * 1e6, a->stall_ns = number(device, "rig/stall_for_ms") * 1e6;
	snprintf(a->cable.network, sizeof a->cable.network, "%s", fact(device, "rig/network"));
	read_limits(device, &a->cable);
}

/* A device with no rig folder is hidden, as one with no device node is from the real library. */
static int is_usable(const struct dirent *entry) { return *entry->d_name != '.' && !access(path_of(entry->d_name, "rig"), F_OK); }

int list_described_devices(char names[MAX_DEVICES][IBV_SYSFS_NAME_MAX])
{
	struct dirent **entries = NULL;
	int found = scandir("/sys/class/infiniband", &entries, is_usable, versionsort), count = 0;
	for (int i = 0; i < found; free(entries[i++]))
		if (count < MAX_DEVICES)
			snprintf(names[count++], IBV_SYSFS_NAME_MAX, "%.63s", entries[i]->d_name);
	return free(entries), count;
}
