package executa

import "slices"

// Capability is something that an Executa may ask of Anna.
type Capability string

// These are all the names that Anna accepts.
const (
	APSKV              Capability = "aps.kv"
	APSFiles           Capability = "aps.files"
	APSScopeAdmin      Capability = "aps.scope.admin"
	APSScopeAppRead    Capability = "aps.scope.app.read"
	APSScopeAppWrite   Capability = "aps.scope.app.write"
	APSScopeToolRead   Capability = "aps.scope.tool.read"
	APSScopeToolWrite  Capability = "aps.scope.tool.write"
	APSScopeUserRead   Capability = "aps.scope.user.read"
	APSScopeUserWrite  Capability = "aps.scope.user.write"
	LLMSample          Capability = "llm.sample"
	LLMComplete        Capability = "llm.complete"
	LLMEmbed           Capability = "llm.embed"
	LLMAgentAuto       Capability = "llm.agent.auto"
	LLMAgentFixed      Capability = "llm.agent.fixed"
	LLMImage           Capability = "llm.image"
	LLMImageEdit       Capability = "llm.image.edit"
	LLMVideo           Capability = "llm.video"
	LLMMusic           Capability = "llm.music"
	LLMAudioSpeak      Capability = "llm.audio.speak"
	LLMAudioTranscribe Capability = "llm.audio.transcribe"
	WebSearch          Capability = "web.search"
	WebFetch           Capability = "web.fetch"
	WebImageSearch     Capability = "web.image_search"
	WebImageFetch      Capability = "web.image_fetch"
	HostUpload         Capability = "host.upload"
)

// family is the capability's key in the result of initialize, or "" if Anna doesn't know it.
func (c Capability) family() string {
	switch c {
	case APSKV, APSFiles, APSScopeAdmin, APSScopeAppRead, APSScopeAppWrite,
		APSScopeToolRead, APSScopeToolWrite, APSScopeUserRead, APSScopeUserWrite:
		return "storage"
	case LLMSample, LLMComplete:
		return "sampling"
	case LLMEmbed:
		return "embeddings"
	case LLMAgentAuto, LLMAgentFixed:
		return "agent"
	case LLMImage, LLMImageEdit, LLMVideo, LLMMusic, LLMAudioSpeak, LLMAudioTranscribe:
		return string(c[len("llm."):])
	case WebSearch, WebFetch, WebImageSearch, WebImageFetch:
		return "web"
	case HostUpload:
		return "upload"
	}
	return ""
}

func handshakeCapabilities(declared []Capability) object {
	families := object{}
	for _, capability := range declared {
		switch family := capability.family(); family {
		case "storage":
			families[family] = object{"kv": slices.Contains(declared, APSKV), "files": slices.Contains(declared, APSFiles)}
		case "embeddings":
			// Anna's examples have the one key, and its pages the other.
			families[family], families["embed"] = object{}, object{}
		case "agent":
			families[family] = object{"submodes": []string{"auto"}}
		default:
			families[family] = object{}
		}
	}
	return families
}
