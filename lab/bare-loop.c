/*
 * The least work that a bandwidth test can do on the ideal NIC: the same posts and polls, and nothing else.
 * Its message rate is the limit for any tool. It prints that rate in millions a second.
 *
 *   bare-loop write|read|atomic|send SIZE MESSAGES QPS CQ_MOD POST_LIST ENDS
 *
 * ENDS is 2 when both ends send. Each end is a thread.
 * With read-latency as the first word it prints each round trip in microseconds, by the clock that Java has.
 */
#include <infiniband/verbs.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#ifdef __x86_64__
#define PAUSE() __builtin_ia32_pause()
#else
#define PAUSE() __asm__ volatile("yield")
#endif

enum { TX_DEPTH = 128, RX_DEPTH = 512, BATCH = 64, MAX_QPS = 256, AREA = 1 << 16 };

struct end {
	_Alignas(128) struct ibv_cq *sent, *arrived;
	struct ibv_qp *qps[MAX_QPS];
	struct ibv_mr *region;
	struct end *peer;
	int sends, receives;
	double mpps;
};

static enum ibv_wr_opcode opcode;
static long size, messages, qps, moderation, list;
static pthread_barrier_t start_line;

static void require(int condition, const char *what)
{
	if (!condition) {
		fprintf(stderr, "bare-loop: %s failed\n", what);
		exit(1);
	}
}

static double seconds(void)
{
	struct timespec now;
	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec + now.tv_nsec / 1e9;
}

static void open_end(struct end *end, struct ibv_device *device)
{
	struct ibv_context *context = ibv_open_device(device);
	struct ibv_pd *domain = ibv_alloc_pd(context);
	end->region = ibv_reg_mr(domain, aligned_alloc(AREA, 2 * AREA), 2 * AREA, IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_WRITE);
	end->sent = ibv_create_cq(context, TX_DEPTH * qps, NULL, NULL, 0);
	end->arrived = ibv_create_cq(context, RX_DEPTH * qps, NULL, NULL, 0);
	for (int i = 0; i < qps; i++) {
		struct ibv_qp_init_attr init = { .send_cq = end->sent, .recv_cq = end->arrived, .qp_type = IBV_QPT_RC,
						 .cap = { TX_DEPTH, RX_DEPTH, 1, 1, 0 } };
		struct ibv_qp_attr attr = { .qp_state = IBV_QPS_INIT, .port_num = 1 };
		require((end->qps[i] = ibv_create_qp(domain, &init)) && !ibv_modify_qp(end->qps[i], &attr, IBV_QP_STATE | IBV_QP_PORT), "making a QP");
	}
}

static void connect_end(struct end *end)
{
	for (int i = 0; i < qps; i++) {
		struct ibv_qp_attr attr = { .qp_state = IBV_QPS_RTR, .dest_qp_num = end->peer->qps[i]->qp_num };
		require(!ibv_modify_qp(end->qps[i], &attr, IBV_QP_STATE | IBV_QP_DEST_QPN), "RTR");
		attr.qp_state = IBV_QPS_RTS;
		require(!ibv_modify_qp(end->qps[i], &attr, IBV_QP_STATE), "RTS");
	}
}

static void *run(void *argument)
{
	struct end *end = argument;
	struct ibv_sge span = { (uintptr_t)end->region->addr, size, end->region->lkey };
	struct ibv_send_wr requests[TX_DEPTH], *last = &requests[list - 1], *bad;
	struct ibv_recv_wr receive = { .sg_list = &span, .num_sge = 1 }, *bad_receive;
	struct ibv_wc done[BATCH];
	long room[MAX_QPS], until_signal[MAX_QPS];
	for (int i = 0; i < list; i++)
		requests[i] = (struct ibv_send_wr){ .next = i + 1 < list ? &requests[i + 1] : NULL, .sg_list = &span, .num_sge = 1, .opcode = opcode,
			.wr.rdma = { (uintptr_t)end->peer->region->addr + AREA, end->peer->region->rkey } };
	for (int i = 0; i < qps; i++) {
		room[i] = end->sends ? TX_DEPTH : 0;
		until_signal[i] = moderation;
		receive.wr_id = i;
		for (int posted = 0; end->receives && posted < RX_DEPTH; posted++)
			ibv_post_recv(end->qps[i], &receive, &bad_receive);
	}
	pthread_barrier_wait(&start_line);

	/* It may post a few more than it counts. A receiver stops early, so its last receives stay posted for those. */
	long to_complete = end->sends * messages * qps, to_receive = end->receives * messages * qps;
	double start = seconds();
	while (to_complete > 0 || to_receive > 0) {
		for (int i = 0; i < qps && end->sends; i++) {
			long left = room[i], countdown = until_signal[i];
			last->wr_id = i;
			for (const long step = list, period = moderation; left >= step; left -= step) {
				last->send_flags = (countdown -= step) ? 0 : IBV_SEND_SIGNALED;
				countdown = countdown ?: period;
				require(!ibv_post_send(end->qps[i], requests, &bad), "a post");
			}
			room[i] = left;
			until_signal[i] = countdown;
		}
		for (int found = end->sends * BATCH; found == BATCH;) {
			found = ibv_poll_cq(end->sent, BATCH, done);
			for (int i = 0; i < found; i++) {
				require(!done[i].status, "a request");
				room[done[i].wr_id] += moderation;
			}
			to_complete -= found * moderation;
		}
		int found = end->receives ? ibv_poll_cq(end->arrived, BATCH, done) : 0;
		/* A receiver that polls for every few messages takes the queue's cache lines from the sender. */
		for (int i = !end->sends && found < 16 ? 16 : 0; i > 0; i--)
			PAUSE();
		for (int i = 0; i < found; i++, to_receive--) {
			receive.wr_id = done[i].wr_id;
			require(!done[i].status && !ibv_post_recv(end->qps[done[i].wr_id], &receive, &bad_receive), "a receive");
		}
	}
	end->mpps = end->sends * messages * qps / (seconds() - start) / 1e6;
	return NULL;
}

static void time_reads(struct end *end)
{
	struct ibv_sge span = { (uintptr_t)end->region->addr, size, end->region->lkey };
	struct ibv_send_wr request = { .sg_list = &span, .num_sge = 1, .opcode = IBV_WR_RDMA_READ, .send_flags = IBV_SEND_SIGNALED }, *bad;
	struct ibv_wc done;
	double *posted = calloc(messages, sizeof *posted);
	for (int i = 0; i < messages; i++) {
		posted[i] = seconds();
		require(!ibv_post_send(end->qps[0], &request, &bad), "a post");
		while (!ibv_poll_cq(end->sent, 1, &done))
			;
		require(!done.status, "a request");
	}
	for (int i = 1; i < messages; i++)
		printf("%f\n", (posted[i] - posted[i - 1]) * 1e6);
}

int main(int count, char **words)
{
	require(count == 8, "reading the arguments");
	opcode = !strcmp(words[1], "write") ? IBV_WR_RDMA_WRITE : !strcmp(words[1], "read") ? IBV_WR_RDMA_READ :
		 !strcmp(words[1], "send") ? IBV_WR_SEND : IBV_WR_ATOMIC_FETCH_AND_ADD;
	size = atol(words[2]), messages = atol(words[3]), qps = atol(words[4]), moderation = atol(words[5]), list = atol(words[6]);
	require(size <= AREA && qps <= MAX_QPS && list > 0 && list <= TX_DEPTH && moderation % list == 0, "reading the arguments");
	int both = atoi(words[7]) == 2, receiving = opcode == IBV_WR_SEND;

	static struct end client, server;
	client = (struct end){ .peer = &server, .sends = 1, .receives = receiving && both };
	server = (struct end){ .peer = &client, .sends = both, .receives = receiving };
	struct ibv_device **devices = ibv_get_device_list(NULL);
	require(devices && devices[0] && !strcmp(ibv_get_device_name(devices[0]), "ideal0"), "finding the ideal NIC");
	open_end(&server, devices[0]);
	open_end(&client, devices[1]);
	connect_end(&server);
	connect_end(&client);

	if (!strcmp(words[1], "read-latency"))
		return time_reads(&client), 0;

	pthread_t far;
	pthread_barrier_init(&start_line, NULL, 2);
	pthread_create(&far, NULL, run, &server);
	run(&client);
	pthread_join(far, NULL);
	printf("%f\n", client.mpps + server.mpps);
	return 0;
}
