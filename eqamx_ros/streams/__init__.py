"""From camera messages and speech to answers, without rclpy, so that the node and bag replay agree.

Messages are duck-typed: rclpy's and rosbags' both work. Times are integer nanoseconds, and nothing here
reads a clock.

    buffer, session = FrameBuffer(), Session(engine)
    buffer.add_image("exo", message, now)
    question = Question("what is that", now)
    reply = session.answer(question, buffer.moments(now, question.stamp))
"""
