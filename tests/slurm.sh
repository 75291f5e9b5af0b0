#!/usr/bin/env bash
# Runs a command beside a real one-node SLURM. Start it with `unshare --net --uts --mount --pid --fork --mount-proc`,
# so that the cluster has a network of its own and ends with the command.
# Usage: slurm.sh STATE_FOLDER COMMAND...
set -euo pipefail
state=$1
shift
hostname node
ip link set lo up
ip address add 127.0.0.2/8 dev lo
printf '127.0.0.1 localhost\n127.0.0.2 node\n' > "$state/hosts"
mount --bind "$state/hosts" /etc/hosts
mount -t tmpfs -o mode=755 tmpfs /run
mkdir -p /run/munge "$state"/{controller,node}
head -c 1024 /dev/urandom > /run/munge/key
chmod 400 /run/munge/key
munged --force --key-file=/run/munge/key --log-file="$state/munge.log" --seed-file=/run/munge/seed

# In the usual place, because Snakemake's plugin clears SLURM_CONF. The mount is private to this namespace.
mount -t tmpfs tmpfs /etc/slurm
cat > /etc/slurm/slurm.conf <<CONF
ClusterName=test
SlurmctldHost=node(127.0.0.2)
SlurmUser=root
StateSaveLocation=$state/controller
SlurmdSpoolDir=$state/node
SlurmctldLogFile=$state/controller.log
SlurmdLogFile=$state/node.log
JobCompType=jobcomp/filetxt
JobCompLoc=$state/completed.log
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
SchedulerParameters=batch_sched_delay=0
SlurmdParameters=config_overrides
NodeName=node NodeAddr=127.0.0.2 CPUs=2 RealMemory=4000
PartitionName=all Nodes=node Default=YES
CONF
slurmctld
slurmd
for _ in $(seq 60); do
  [ "$(sinfo --noheader --format=%t)" = idle ] && break
  sleep 0.5
done
"$@"
