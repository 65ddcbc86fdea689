# make test-slurm   as root: four array tasks on a private Slurm give the same bytes as one process
.PHONY: test-slurm
test-slurm: $(BUILD)/voxleak
	@tools/setup test slurm
	@tests/slurm/with-slurm tests/run $(BUILD) '' slurm
