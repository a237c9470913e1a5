KERNEL_FLAGS_armv7 = $(if $(filter arm%-gnueabihf,$(MACHINE)),-march=armv7-a -mfpu=neon)
