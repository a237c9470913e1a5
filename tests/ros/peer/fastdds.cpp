// Fast DDS, the default middleware of ROS 2, behind a C interface for fastdds.py. Payloads pass
// through as CDR bytes. Everything lives until the participant is closed.
#include <fastdds/dds/domain/DomainParticipant.hpp>
#include <fastdds/dds/domain/DomainParticipantFactory.hpp>
#include <fastdds/dds/domain/DomainParticipantListener.hpp>
#include <fastdds/dds/publisher/DataWriter.hpp>
#include <fastdds/dds/publisher/Publisher.hpp>
#include <fastdds/dds/subscriber/DataReader.hpp>
#include <fastdds/dds/subscriber/SampleInfo.hpp>
#include <fastdds/dds/subscriber/Subscriber.hpp>
#include <fastdds/rtps/transport/UDPv4TransportDescriptor.h>
#include <fastrtps/utils/IPLocator.h>

using namespace eprosima::fastdds::dds;
namespace rtps = eprosima::fastrtps::rtps;

using Received = void (*)(const char *payload, size_t size);
using Discovered = void (*)(const char *topic, const char *type, const char *user_data);

struct Payload : TopicDataType {
    explicit Payload(const char *name)
    {
        setName(name);
        m_typeSize = 4096;
        m_isGetKeyDefined = false;
        auto_fill_type_information(false); // as rmw_fastrtps has it
        auto_fill_type_object(false);
    }
    bool serialize(void *data, rtps::SerializedPayload_t *payload) override
    {
        auto *bytes = static_cast<std::string *>(data);
        payload->length = bytes->copy(reinterpret_cast<char *>(payload->data), payload->max_size);
        return payload->length == bytes->size();
    }
    bool deserialize(rtps::SerializedPayload_t *payload, void *data) override
    {
        static_cast<std::string *>(data)->assign(payload->data, payload->data + payload->length);
        return true;
    }
    std::function<uint32_t()> getSerializedSizeProvider(void *data) override
    {
        return [data] { return static_cast<std::string *>(data)->size(); };
    }
    void *createData() override
    {
        return new std::string;
    }
    void deleteData(void *data) override
    {
        delete static_cast<std::string *>(data);
    }
    bool getKey(void *, rtps::InstanceHandle_t *, bool) override
    {
        return false;
    }
};

struct Receiver : DataReaderListener {
    Received received;
    void on_data_available(DataReader *reader) override
    {
        std::string bytes;
        SampleInfo info;
        while (reader->take_next_sample(&bytes, &info) == ReturnCode_t::RETCODE_OK)
            if (info.valid_data)
                received(bytes.data(), bytes.size());
    }
};

struct Peer : DomainParticipantListener {
    DomainParticipant *participant;
    Discovered discovered;
    std::list<Receiver> receivers;

    template <class Endpoint> void report(const Endpoint &endpoint)
    {
        std::string user_data(endpoint.m_qos.m_userData.begin(), endpoint.m_qos.m_userData.end());
        if (!user_data.empty()) // our own endpoints have none
            discovered(endpoint.topicName().c_str(), endpoint.typeName().c_str(),
                       user_data.c_str());
    }
    void on_publisher_discovery(DomainParticipant *, rtps::WriterDiscoveryInfo &&found) override
    {
        report(found.info);
    }
    void on_subscriber_discovery(DomainParticipant *, rtps::ReaderDiscoveryInfo &&found) override
    {
        report(found.info);
    }
    Topic *topic(const char *name, const char *type)
    {
        if (auto *known = participant->lookup_topicdescription(name))
            return static_cast<Topic *>(known);
        if (participant->find_type(type).empty())
            TypeSupport(new Payload(type)).register_type(participant);
        return participant->create_topic(name, type, TOPIC_QOS_DEFAULT);
    }
};

template <class Qos> static Qos profile(Qos qos, bool reliable, bool latched)
{
    qos.reliability().kind = reliable ? RELIABLE_RELIABILITY_QOS : BEST_EFFORT_RELIABILITY_QOS;
    qos.durability().kind = latched ? TRANSIENT_LOCAL_DURABILITY_QOS : VOLATILE_DURABILITY_QOS;
    qos.history().depth = 10;
    qos.endpoint().history_memory_policy = rtps::PREALLOCATED_WITH_REALLOC_MEMORY_MODE;
    qos.data_sharing().off();
    return qos;
}

extern "C" {

// With no `initial_peer` it is found by multicast. With `only_interface` it uses no other.
Peer *peer_open(int domain, const char *initial_peer, const char *only_interface,
                Discovered discovered)
{
    DomainParticipantQos qos;
    if (initial_peer) {
        rtps::Locator_t any, address;
        rtps::IPLocator::setIPv4(address, initial_peer);
        qos.wire_protocol().builtin.metatrafficUnicastLocatorList.push_back(any);
        qos.wire_protocol().builtin.initialPeersList.push_back(address);
    }
    auto udp = std::make_shared<eprosima::fastdds::rtps::UDPv4TransportDescriptor>();
    if (only_interface)
        udp->interfaceWhiteList.push_back(only_interface);
    qos.transport().use_builtin_transports = false; // no shared memory
    qos.transport().user_transports.push_back(udp);
    auto *peer = new Peer;
    peer->discovered = discovered;
    peer->participant = DomainParticipantFactory::get_instance()->create_participant(
        domain, qos, peer, StatusMask::none());
    return peer;
}

void peer_close(Peer *peer)
{
    peer->participant->delete_contained_entities();
    DomainParticipantFactory::get_instance()->delete_participant(peer->participant);
    delete peer;
}

DataReader *peer_subscribe(Peer *peer, const char *topic, const char *type, bool latched,
                           const char *user_data, Received received)
{
    DataReaderQos qos = profile(DATAREADER_QOS_DEFAULT, true, latched);
    qos.user_data().setValue({user_data, user_data + strlen(user_data)});
    peer->receivers.emplace_back().received = received;
    return peer->participant->create_subscriber(SUBSCRIBER_QOS_DEFAULT)
        ->create_datareader(peer->topic(topic, type), qos, &peer->receivers.back());
}

DataWriter *peer_advertise(Peer *peer, const char *topic, const char *type, bool reliable,
                           bool latched)
{
    return peer->participant->create_publisher(PUBLISHER_QOS_DEFAULT)
        ->create_datawriter(peer->topic(topic, type),
                            profile(DATAWRITER_QOS_DEFAULT, reliable, latched));
}

bool peer_write(DataWriter *writer, const char *payload, size_t size)
{
    std::string bytes(payload, size);
    return writer->write(&bytes);
}
}
