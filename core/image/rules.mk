LIBRARIES += -lwebpdemux -lwebp
