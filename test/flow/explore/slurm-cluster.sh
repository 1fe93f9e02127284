#!/bin/sh
# A one-node Slurm, as the first process of new network, process and mount namespaces (see slurm.slow.test.ts).
# Run in the root of the unpacked packages. It ends, and all its jobs with it, when its standard input closes.
set -eu
[ $$ = 1 ] || { echo 'this changes mounts, so it runs only in namespaces of its own' >&2; exit 2; }

# The packages show through under the paths that they were built for. The system's own files take precedence.
mount -t overlay -o lowerdir=/usr:usr overlay /usr
mount -t tmpfs -o mode=755 tmpfs /run
ip link set lo up
# Slurm resolves names with AI_ADDRCONFIG, for which 127.0.0.1 alone does not count as having IPv4.
ip address add 127.0.0.2/8 dev lo

mkdir -p /run/munge /run/slurm/state /run/slurm/spool
cd /run/munge
mungekey --create --keyfile=/run/munge/key
munged --key-file=/run/munge/key --log-file=/run/munge/log --seed-file=/run/munge/seed

cat >"$SLURM_CONF" <<CONF
ClusterName=test
SlurmctldHost=$(uname -n | cut -d. -f1)(127.0.0.1)
SlurmUser=root
StateSaveLocation=/run/slurm/state
SlurmdSpoolDir=/run/slurm/spool
MailProg=/bin/true
MpiDefault=none
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0
NodeName=one NodeAddr=127.0.0.1 CPUs=2
PartitionName=all Nodes=one Default=YES
CONF
slurmctld-wlm -D >&2 &
slurmd-wlm -D -N one -d /usr/sbin/slurmstepd-wlm >&2 &
until [ "$(sinfo --noheader --format=%T)" = idle ]; do sleep 0.3; done
echo ready
read -r _ || true
